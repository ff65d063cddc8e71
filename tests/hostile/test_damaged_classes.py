"""Whatever is done to `class.json`, it opens whole, or is refused with one short message and left as it is."""

import json
import random

import pytest

from fuzzing import ROUNDS, changed, damaged
from readers import sample
from worksite.classroom.limits import MAX_TRAINEES
from worksite.classroom.register import Register
from worksite.errors import InputError
from worksite.files.text import read_text

TEXT = sample("class-v1.json")
WHOLE = json.loads(TEXT)
(ASA,) = WHOLE["trainees"]
SPOILERS = {
    "text": lambda rng: damaged(TEXT.encode(), rng),
    "values": lambda rng: json.dumps(changed(WHOLE, rng)).encode(),
}


def refusal(folder, content):
    """None if it opens. It is then saved again, as when a class starts."""
    (path := folder / "class.json").write_bytes(content)
    try:
        Register(folder).save()
    except InputError as error:
        assert path.read_bytes() == content
        return str(error).replace(str(folder), "")
    return None


def holds(saved, given):
    if isinstance(given, dict):
        return all(key in saved and holds(saved[key], value) for key, value in given.items())
    if isinstance(given, list):
        return len(saved) == len(given) and all(map(holds, saved, given))
    return saved == given


@pytest.mark.parametrize("kind", SPOILERS)
def test_damage_loses_nothing_or_gives_a_message(tmp_path, kind):
    rng, messages = random.Random(kind), []
    for _ in range(50 * ROUNDS):
        if message := refusal(tmp_path, content := SPOILERS[kind](rng)):
            messages.append(message)
        else:
            (tmp_path / "given").write_bytes(content)
            given = json.loads(read_text(tmp_path / "given", len(content)))
            assert holds(json.loads((tmp_path / "class.json").read_bytes()), given)
    assert messages
    assert [each for each in messages if "class.json" not in each or len(each) > 500 or "\n" in each] == []


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"trainee": [ASA]}, "at 'trainee'"),
        ({"trainees": [ASA | {"asigned": "slope"}]}, "at 'trainees.0.asigned'"),
        ({"trainees": [ASA, ASA | {"name": "ÅSA BERG"}]}, "'ÅSA BERG' is listed twice"),
        ({"trainees": [ASA | {"name": str(k)} for k in range(MAX_TRAINEES + 1)]}, "at most 200"),
        ({"version": 2, "groups": []}, "later release, at 'version'"),
        ({"assigned": "a" * 1_000_000}, "limit of 1 MB"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, wrong, cause):
    assert cause in refusal(tmp_path, json.dumps(WHOLE | wrong).encode())
