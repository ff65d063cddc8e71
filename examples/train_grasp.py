"""Teaches a network to load logs with the forwarder's crane, with Stable-Baselines3.

    pip install "worksite[learn]" stable-baselines3
    python examples/train_grasp.py
    worksite forward --exercise one-log --operator examples/train_grasp.py:Trained --view

First the network imitates the scripted operator, which says what it would do wherever the network has got to (DAgger:
Ross, Gordon and Bagnell, 2011). Then PPO makes it quicker, on the environment's own reward. The best of those that
were tried on the way is saved as grasp_policy.zip, and tried on seeds that it has never met.
"""

import argparse
import copy
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

try:
    import gymnasium
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecEnv
except ImportError:
    sys.exit('This example needs more: pip install "worksite[learn]" stable-baselines3')

NAME, POLICY_FILE = "worksite.batch:worksite/LogGrasp-v0", "grasp_policy.zip"
WORLDS, ROUND_ACTIONS, BATCH = 32, 600, 256
TRAINING, CHECKING, UNSEEN = 0, 100_000, 200_000  # the first seed of each
EXPLORING = 0.12  # of a lever: the deviation of the errors that it makes on purpose
MACHINE = 35  # numbers before the logs'
CAMERA, PIXEL = 0.45, np.tan(2.1 / 2) / 32  # m from the boom's tip in to the camera, and a pixel's width at 1 m

Policy = Callable[[Any], np.ndarray]


def level(numbers: np.ndarray, first: int) -> np.ndarray:
    return numbers[:, first] + 1j * numbers[:, first + 1]


def polar_way(start: np.ndarray, goal: np.ndarray) -> list[np.ndarray]:
    """m outwards and m round the pillar, as the levers move the boom's tip."""
    return [abs(goal) - abs(start), (np.angle(-goal) - np.angle(-start)) * abs(start)]


def machine_features(seen: np.ndarray) -> list[np.ndarray]:
    tip, grapple, velocity, facing, bunk = (level(seen, first) for first in (9, 12, 15, 18, 25))
    swing, motion = (each * abs(tip) / tip for each in (grapple - tip, velocity))
    columns = [*polar_way(tip, bunk), abs(tip) - 5, np.angle(-tip), abs(grapple.imag) - 2.5, abs(bunk - grapple)]
    columns += [seen[:, 14] - seen[:, 27] - 3, 4 * swing.real, 4 * swing.imag, motion.real, motion.imag, seen[:, 17]]
    columns += [np.angle(facing**2), seen[:, 20], 4 * seen[:, 21] - 2, 2 * seen[:, 22], seen[:, 23] / 2]
    return [*columns, seen[:, 24] - 1, *seen[:, 30:35].T]


def log_in_view(seen: dict[str, np.ndarray]) -> np.ndarray:
    """The middle, direction and length of the wood in each picture, which is known by its colour, as in the states."""
    red, green, blue = np.moveaxis(seen["colour"].astype(np.float32), -1, 0)
    is_wood, tips = (red > 1.25 * green) & (red > 1.8 * blue) & (red < 3.4 * blue), level(seen["machine"], 9)
    logs = np.zeros((len(tips), 13))
    for k in np.flatnonzero(is_wood.any(axis=(1, 2))):
        row, column = np.nonzero(is_wood[k])
        depth, tip = seen["depth"][k, row, column], tips[k]
        points = tip + ((31.5 - row + 1j * (31.5 - column)) * PIXEL * depth - CAMERA) * tip / abs(tip)
        axis = np.exp(0.5j * np.angle(np.mean((points - points.mean()) ** 2)))
        along = ((points - points.mean()) / axis).real
        middle, height = points.mean() + axis * (along.min() + along.max()) / 2, seen["machine"][k, 11] - depth.mean()
        logs[k, [0, 1, 2, 3, 4, 9]] = middle.real, middle.imag, height, axis.real, axis.imag, np.ptp(along)
    return logs


def log_features(seen: np.ndarray) -> list[np.ndarray]:
    """Of the first, which is the one to work on. It and the grapple are the same from both ends."""
    log = seen[:, MACHINE:]
    middle, axis, facing = level(log, 0), level(log, 3), level(seen, 18)
    columns = [*polar_way(level(seen, 9), middle), abs(middle - level(seen, 12)), log[:, 2] - seen[:, 14] + 0.5]
    columns += [np.angle((axis / facing) ** 2), np.angle(axis**2), log[:, 2] - seen[:, 27] - log[:, 10] / 2]
    return [*columns, log[:, 9] - 4, 10 * log[:, 10] - 2.5, log[:, 11], log[:, 12]]


def features(seen: Any) -> np.ndarray:
    """Each comes twice: as it is, and magnified about 0, where the fine work is done."""
    states = np.hstack([seen["machine"], log_in_view(seen)]) if isinstance(seen, dict) else seen
    numbers = np.column_stack(machine_features(states) + log_features(states))
    return np.hstack([np.clip(numbers / 3, -3, 3), np.tanh(2 * numbers)]).astype(np.float32)


def batch_of(one: Any) -> Any:
    return {name: each[None] for name, each in one.items()} if isinstance(one, dict) else one[None]


class ForBaselines(VecEnv):
    """Worksite's vector environment, as Stable-Baselines3 wants one."""

    def __init__(self, count: int, **options: Any) -> None:
        self.envs = gymnasium.make_vec(NAME, count, autoreset_mode="SameStep", **options)
        shape = features(self.envs.reset(seed=TRAINING)[0]).shape[1:]
        super().__init__(count, gymnasium.spaces.Box(-3, 3, shape), self.envs.single_action_space)

    def reset(self) -> Any:
        return features(self.envs.reset()[0])

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        seen, rewards, terminated, truncated, info = self.envs.step(self.actions)
        infos: list[dict[str, Any]] = [{} for _ in rewards]
        for k in np.flatnonzero(truncated & ~terminated):
            last = features(batch_of(info["final_obs"][k]))[0]
            infos[k] = {"TimeLimit.truncated": True, "terminal_observation": last}
        return features(seen), rewards, terminated | truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return list(self.envs.get_attr(attr_name))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self.envs.set_attr(attr_name, [value] * self.num_envs)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        return list(self.envs.call(method_name, *args, **keywords))

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


def policy_of(model: PPO) -> Policy:
    return lambda seen: model.predict(features(seen), deterministic=True)[0]


def trial(make_policy: Callable[[Any], Policy], seeds: range, **options: Any) -> tuple[float, float, float]:
    """The share of episodes with a log in the bunk, the share of all logs, and the median seconds of an episode."""
    count = min(WORLDS, len(seeds) // 10 + 1)  # Those that are done step on, while the last episodes end.
    envs = gymnasium.make_vec(NAME, count, autoreset_mode="Disabled", **options)
    policy, waiting, playing = make_policy(envs), list(seeds[count:]), np.ones(count, bool)
    seen, actions, results = envs.reset(seed=list(seeds[:count]))[0], np.zeros(count), []
    while playing.any():
        seen, _, terminated, truncated, info = envs.step(policy(seen))
        actions += 1
        if (over := terminated | truncated).any():
            results += [(info["logs_loaded"][k], actions[k] / 20) for k in np.flatnonzero(over & playing)]
            next_seeds = [waiting.pop() if is_over and waiting else None for is_over in over]
            playing[over], actions[over] = [seed is not None for seed in np.array(next_seeds)[over]], 0
            seen = envs.reset(seed=next_seeds, options={"reset_mask": over})[0]
    envs.close()
    loaded, seconds = np.transpose(results)
    return float(np.mean(loaded > 0)), float(loaded.mean() / options.get("logs", 1)), float(np.median(seconds))


def imitate(model: PPO, envs: ForBaselines, rounds: int, actions: int, passes: int) -> None:
    """In the first round the scripted operator has the levers, and after that the network has them more and more."""
    network, random, seen = model.policy, np.random.default_rng(0), envs.reset()
    optimiser, inputs, answers = torch.optim.Adam(network.parameters()), [], []
    for number in range(rounds):
        is_own = random.random((envs.num_envs, 1)) < number / 3
        errors = np.zeros(envs.envs.action_space.shape)
        for step in range(actions):
            answer = envs.envs.expert_action()
            if step % 2 == 0:
                inputs.append(seen)
                answers.append(answer)
            errors = 0.95 * errors + 0.3 * random.normal(0, EXPLORING, errors.shape)
            seen = envs.step(np.where(is_own, model.predict(seen, deterministic=True)[0], answer) + errors)[0]
        inputs, answers = [np.concatenate(inputs)], [np.concatenate(answers)]
        for done in range(passes):
            optimiser.param_groups[0]["lr"] = 2e-3 * (1 - done / passes) * (1 - 0.8 * number / rounds)
            which = random.integers(len(answers[0]), size=BATCH)
            guess = network.get_distribution(network.obs_to_tensor(inputs[0][which])[0]).mode()
            loss = torch.nn.functional.smooth_l1_loss(guess, torch.as_tensor(answers[0][which]), beta=0.05)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        print(f"Imitation {number + 1} of {rounds}: {len(answers[0]):,} examples, error {loss.item():.3f}", flush=True)


def improve(model: PPO, stages: int, steps: int, checks: int, observation: str) -> None:
    """It ends with the weights that did best on the seeds for checking: most often, and then soonest."""
    best, weights = (0.0, -np.inf), model.policy.state_dict()
    for stage in range(stages + 1):
        if stage:
            model.learn(steps, reset_num_timesteps=False)
        seeds = range(CHECKING, CHECKING + checks)
        share, _, seconds = trial(lambda _: policy_of(model), seeds, observation=observation)
        print(f"After {model.num_timesteps:,} steps of PPO: {share:.0%} loaded, in {seconds:.1f} s", flush=True)
        if (share, -seconds) > best:
            best, weights = (share, -seconds), copy.deepcopy(model.policy.state_dict())
    model.policy.load_state_dict(weights)


def report(model: PPO, trials: int, most_logs: int, observation: str) -> None:
    drivers = {
        "Trained": lambda _: policy_of(model),
        "Scripted": lambda envs: lambda _: envs.expert_action(),
        "Random": lambda envs: lambda _: envs.action_space.sample(),
    }
    print("\n| Logs | Driver | Seeds | A log in the bunk | Of all logs | Median s |\n" + "|---" * 6 + "|")
    for logs in range(1, most_logs + 1):
        for name, driver in drivers.items():
            count = max(trials // (1 if logs == 1 else 10) // (5 if name == "Random" else 1), 1)
            some, share, seconds = trial(driver, range(UNSEEN, UNSEEN + count), logs=logs, observation=observation)
            print(f"| {logs} | {name} | {count} | {some:.1%} | {share:.1%} | {seconds:.0f} |", flush=True)


class Trained:
    """For `worksite forward --operator`. It is done when the nearest log lies in the bunk, and all others too."""

    done = False

    def __init__(self) -> None:
        self.policy, self.idle = policy_of(PPO.load(POLICY_FILE, device="cpu")), 0

    def act(self, observation: dict[str, np.ndarray]) -> dict[str, float]:
        seen = observation["grasp"]
        is_held, is_in_bunk = seen[MACHINE + 11 :]
        self.idle = self.idle + 1 if is_in_bunk and not is_held else 0
        self.done = self.idle > 100
        return dict(zip(("slew", "lift", "reach", "rotator", "grapple"), self.policy(seen[None])[0], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--observation", choices=("states", "camera"), default="states")
    parser.add_argument("--effort", type=float, default=1.0, help="the share of the usual training to do")
    parser.add_argument("--trials", type=int, default=500, help="unseen seeds, for one log")
    parser.add_argument("--logs", type=int, default=5, help="in the largest pile that is tried")
    parser.add_argument("--out", help=f"in place of {POLICY_FILE}, or camera_{POLICY_FILE}")
    asked, began = parser.parse_args(), time.perf_counter()
    torch.set_num_threads(1)  # Its threads would spin while the worlds step.

    def scaled(usual: int) -> int:
        return max(round(usual * min(asked.effort, 1.0)), 1)

    is_states = asked.observation == "states"
    envs = ForBaselines(max(scaled(WORLDS), 2), observation=asked.observation, logs=1, randomise=True)
    layout = {"net_arch": [256, 256], "activation_fn": torch.nn.SiLU, "log_std_init": np.log(EXPLORING)}
    settings = {"learning_rate": 5e-5, "gamma": 0.995, "n_epochs": 3, "batch_size": BATCH, "target_kl": 0.02}
    model = PPO("MlpPolicy", envs, n_steps=BATCH, policy_kwargs=layout, seed=0, device="cpu", **settings)
    imitate(model, envs, max(round(8 * asked.effort), 1), ROUND_ACTIONS, scaled(2500))
    improve(model, max(round(4 * asked.effort), 1) * is_states, scaled(100_000), scaled(96), asked.observation)
    model.save(out := asked.out or ("" if is_states else "camera_") + POLICY_FILE)
    print(f"Trained in {(time.perf_counter() - began) / 60:.1f} minutes, and saved as {out}.", flush=True)
    report(model, asked.trials, asked.logs if is_states else 1, asked.observation)


if __name__ == "__main__":
    main()
