import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from worksite.errors import InputError

REACH, HARVEST = "worksite.batch:worksite/CraneReach-v0", "worksite.batch:worksite/Harvest-v0"
ROOT = Path(__file__).resolve().parents[2]
HARVESTER = ROOT / "src/worksite/model/machines/harvester.toml"


def episode(env, seed, steps=30):
    seen, actions = [env.reset(seed=seed)[0]], np.random.default_rng(0).uniform(-1, 1, (steps, *env.action_space.shape))
    seen += [env.step(action.astype(np.float32))[0] for action in actions]
    return np.array([gymnasium.spaces.flatten(env.observation_space, each) for each in seen])


@pytest.mark.filterwarnings("error", "default::ResourceWarning")  # Those come from what earlier tests left.
@pytest.mark.parametrize("name", [REACH, HARVEST])
def test_gymnasiums_checker_passes(name):
    env = gymnasium.make(name, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=0)
    picture = env.render().astype(int)
    is_crane = (picture[..., 0] > 180) & (picture[..., 1] > 110) & (picture[..., 2] < 60)
    assert 0.002 < is_crane.mean() < 0.1


@pytest.mark.parametrize("name", [REACH, HARVEST])
def test_a_seed_gives_the_same_episode_whatever_came_before(name):
    used, fresh = gymnasium.make(name), gymnasium.make(name)
    other = episode(used, 4, 150)
    assert np.array_equal(episode(used, 3), first := episode(fresh, 3))
    assert not np.array_equal(other[0], first[0])


def test_steering_by_the_documented_observation_reaches_the_target():
    env = gymnasium.make(REACH)
    for seed in range(3):
        (seen, _), over = env.reset(seed=seed), False
        while not over:
            target, head = seen[0:3], seen[3:6]
            way = complex(*(target - head)[:2]) * abs(complex(*head[:2])) / complex(*head[:2])
            action = np.clip(0.3 * np.array([way.imag, target[2] - head[2], way.real]), -0.5, 0.5)
            seen, reward, tipped, over, info = env.step(action.astype(np.float32))
            assert info["distance"] == pytest.approx(np.linalg.norm(seen[0:3] - seen[3:6]), abs=1e-4)
            assert reward == pytest.approx(0.05 * (info["is_success"] - info["distance"])) and not tipped
        assert info["distance"] < 0.3


def test_a_users_stand_and_machine_are_what_is_seen(tmp_path):
    (stand := tmp_path / "plot.csv").write_text("x;y;dbh\n0;0;24,5\n6;8;31\n")
    env = gymnasium.make(HARVEST, stand=str(stand), machine=shutil.copy(HARVESTER, tmp_path), seconds=0.1)
    trees = env.reset(seed=0)[0]["trees"]
    assert sorted(trees[:2, 3]) == pytest.approx([0.245, 0.31]) and not trees[2:].any()
    assert np.linalg.norm(trees[0, :2] - trees[1, :2]) == pytest.approx(10, abs=1e-3)
    ends = [env.step(np.zeros(11, np.float32))[2:] for _ in range(2)]
    assert ends[0] == (False, False, {}) and ends[1][:2] == (False, True) and ends[1][2]["scores"]["trees"] == 0


@pytest.mark.parametrize("action", [[0, 0], [0, np.nan, 0], "up"])
def test_a_bad_action_is_named(action):
    env = gymnasium.make(REACH).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="3 finite numbers, for slew, lift, reach"):
        env.step(action)


def test_vector_environments_match_single_ones():
    envs, single = gymnasium.make_vec(REACH, 2), gymnasium.make(REACH)
    envs.reset(seed=[5, 6])
    seen = envs.step(np.full((2, 3), 0.5, np.float32))[0]
    single.reset(seed=6)
    assert np.array_equal(seen[1], single.step(np.full(3, 0.5, np.float32))[0])
    for _ in range(290):
        info = envs.step(envs.expert_action())[-1]
    assert info["distance"].max() < 0.3


def test_a_vector_takes_a_limit_of_steps_as_a_single_environment_does():
    (envs := gymnasium.make_vec(REACH, 2, max_episode_steps=3)).reset(seed=0)
    assert [envs.step(np.zeros((2, 3)))[3].tolist() for _ in range(3)] == [[False] * 2, [False] * 2, [True] * 2]


@pytest.mark.parametrize(("option", "words"), [({"machine": 3}, "its path"), ({"tip_mode": "false"}, "True or False")])
def test_options_of_the_wrong_type_are_refused(option, words):
    with pytest.raises(InputError, match=words):
        gymnasium.make(REACH, **option)


def test_the_example_trains_and_plots(tmp_path):
    command = [sys.executable, ROOT / "examples/train_crane.py", tmp_path / "plot.png", "1"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    random, trained = (float(line.split()[-1]) for line in lines[-2:])
    assert trained > random and (tmp_path / "plot.png").stat().st_size > 10_000


def test_the_training_example_names_the_extra_that_it_lacks():
    without = "import runpy, sys; sys.modules['gymnasium'] = None; runpy.run_path(sys.argv[1], run_name='__main__')"
    command = [sys.executable, "-c", without, ROOT / "examples/train_crane.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, 'This example needs an extra: pip install "worksite[learn]"\n')


@pytest.mark.parametrize("name", [REACH, HARVEST])
def test_a_stand_is_read_as_the_command_reads_it(tmp_path, name):
    (stand := tmp_path / "s.csv").write_text("x,y,D2024,species\n15,60,200,7\n15,60.0001,250,8\n")
    options = {"crs": "EPSG:4326", "species": {"7": "pine", "8": "birch"}, "columns": {"dbh": "D2024"}}
    trees = gymnasium.make(name, stand=stand, dbh_unit="mm", **options).unwrapped.site.tract.stand
    assert trees.species == ("pine", "birch") and trees.dbh.tolist() == [0.2, 0.25]
    assert np.diff(trees.y) == pytest.approx([11.14], abs=0.01)
    with pytest.raises(InputError, match=r"sheet|layer"):
        gymnasium.make(name, stand=stand, layer="Trees")
