"""Many of one environment, whose sites are stepped together on threads."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from worksite.batch.environments import ACTION_TIME, METADATA, Info, MachineEnv
from worksite.cab.senses import controls_of_each
from worksite.dynamics.arguments import chosen
from worksite.dynamics.many import MOST_THREADS, Stepper
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.kernel.ahead import usable_cores
from worksite.site.seat import STEPS_PER_ACTION

MOST_ENVIRONMENTS = 16_384


class ThreadedVectorEnv(VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        make: Callable[..., MachineEnv[Any]],
        num_envs: int,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = checks.whole("num_envs", num_envs, 1, MOST_ENVIRONMENTS)
        threads = usable_cores() if threads is None else checks.whole("threads", threads, 1, MOST_THREADS)
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        self.autoreset_mode = AutoresetMode(chosen("autoreset_mode", mode, *(each.value for each in AutoresetMode)))
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps is not None:  # It is Gymnasium's way to say the same.
            most = checks.whole("max_episode_steps", max_episode_steps, 1) * ACTION_TIME
            options["seconds"] = min(most, checks.positive("seconds", options.get("seconds") or most))
        self.envs = [make(**options) for _ in range(num_envs)]
        first, self._stepper = self.envs[0], Stepper(min(threads, num_envs))
        self.render_mode = first.render_mode
        self.single_action_space, self.single_observation_space = first.action_space, first.observation_space
        self.action_space = batch_space(first.action_space, num_envs)
        self.observation_space = batch_space(first.observation_space, num_envs)
        self._seen: list[Any] = [None] * num_envs
        self._is_over = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """One seed gives the environments it and the next ones. `options` may have a `reset_mask`."""
        seeds, mask = self._seeds(seed), np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask is True or False for each of the {self.num_envs} environments")
        if not mask.all() and any(each is None for each in self._seen):
            raise InputError("Reset all the environments once, before giving a reset_mask")
        infos: list[Info] = [{} for _ in self.envs]
        self._stepper.share(partial(self._reset, k, infos, seeds[k]) for k in np.flatnonzero(mask).tolist())
        return self._observations(), self._merged(infos)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        self._require_ready()
        infos: list[Info] = [{} for _ in self.envs]
        over, going = np.flatnonzero(self._is_over).tolist(), np.flatnonzero(~self._is_over).tolist()
        controls = controls_of_each(actions, self.envs[0].controls, self.num_envs)
        for k in going:
            self.envs[k].take(controls[k])
        worlds = [self.envs[k].site.world for k in going]
        diverged = self._stepper.step(worlds, STEPS_PER_ACTION, [partial(self._reset, k, infos) for k in over])
        rewards, terminated, truncated = [0.0] * self.num_envs, [False] * self.num_envs, [False] * self.num_envs

        def finish(place: int, k: int) -> None:
            self._seen[k], rewards[k], terminated[k], truncated[k], infos[k] = self.envs[k].outcome(place in diverged)

        if self.envs[0].has_sensors:
            self._stepper.share(partial(finish, place, k) for place, k in enumerate(going))
        else:  # It is nearly all Python, which threads would only slow.
            for place, k in enumerate(going):
                finish(place, k)
        self._is_over = np.logical_or(terminated, truncated)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            self._stepper.share(partial(self._reset_at_once, k, infos) for k in np.flatnonzero(self._is_over).tolist())
        return self._observations(), np.array(rewards), np.array(terminated), np.array(truncated), self._merged(infos)

    def expert_action(self) -> Any:
        return np.array([env.expert_action() for env in self.envs])

    def call(self, name: str, *args: Any, **keywords: Any) -> tuple[Any, ...]:
        """A method of each environment, or an attribute."""
        found = (getattr(env, name) for env in self.envs)
        return tuple(each(*args, **keywords) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """To one value, or to those of a list or a tuple."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise InputError(f"Give one value or {self.num_envs}, not {len(each)}")
        for env, value in zip(self.envs, each, strict=True):
            setattr(env, name, value)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def close_extras(self, **_: Any) -> None:
        self._stepper.close()

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Iterable):
            return range(first := checks.whole("seed", seed, 0), first + self.num_envs)
        seeds = [None if each is None else checks.whole("seed", each, 0) for each in seed]
        if len(seeds) != self.num_envs:
            raise InputError(f"Give one seed or {self.num_envs}, not {len(seeds)}")
        return seeds

    def _require_ready(self) -> None:
        if any(each is None for each in self._seen):
            raise InputError("Call reset before step")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._is_over.any():
            raise InputError(f"Environment {self._is_over.argmax()} has ended. Reset it, with a reset_mask")

    def _reset(self, k: int, infos: list[Info], seed: int | None = None) -> None:
        self._seen[k], infos[k] = self.envs[k].reset(seed=seed)
        self._is_over[k] = False

    def _reset_at_once(self, k: int, infos: list[Info]) -> None:
        last = {"final_obs": self._seen[k], "final_info": infos[k]}
        self._reset(k, infos)
        infos[k] |= last

    def _observations(self) -> Any:
        if isinstance(self._seen[0], np.ndarray):
            return np.array(self._seen)
        return {name: np.array([seen[name] for seen in self._seen]) for name in self._seen[0]}

    def _merged(self, infos: list[Info]) -> Info:
        """As Gymnasium has them. The numbers that all have are gathered at once, since its own way is slow."""
        common = [name for name, value in infos[0].items() if np.isscalar(value) and not isinstance(value, str)]
        merged: Info = {}
        for name in (name for name in common if all(name in info for info in infos)):
            merged[name], merged[f"_{name}"] = np.array([info.pop(name) for info in infos]), np.ones(len(infos), bool)
        for k, info in enumerate(infos):
            merged = self._add_info(merged, info, k) if info else merged
        return merged
