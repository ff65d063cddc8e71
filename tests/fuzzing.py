"""Seeded damage to text, and to JSON."""

import copy
import math
import os
import re

ROUNDS = int(os.environ.get("WORKSITE_FUZZING", "1"))  # times the usual number of tries
_TOKEN = re.compile(rb"-?[0-9.]+|\w+|\s+|.", re.DOTALL)
_NUMBER = re.compile(rb"-?[0-9][0-9.]*")
_NUMBERS = (
    b"0 -0.0 -1 1 2 0.5 7 1e-7 1e-320 1e5 1e9 -1e9 1e12 1e308 -1e308 1e999 nan inf -inf 99999999999999999999".split()
)
_SCRAPS = rb"""" ' , ; = # < > / ( ) [ ] { } [] {} "" \ \u0000 &amp; &x; true null 1,234 1979-05-27 * . - :""".split()
_SCRAPS += [b"", b"\n", b"\t", b" ", b"\0", b"\xff", "å²٣".encode(), b"a" * 300, b"9" * 5000]
VALUES = [None, True, False, 0, -1, 1, 3, 0.5, 1e-320, 1e6, -1e9, 1e12, 1e308, 10**30, math.nan, math.inf]
VALUES += ["", "x", "AAAA", "\0\ud800", [], {}, [0, 0, 0], [[]], {"x": 1}]


def damaged(data, rng):
    tokens = _TOKEN.findall(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        place, chance = rng.randrange(len(tokens)), rng.random()
        if chance < 0.5:
            place = rng.choice([k for k, token in enumerate(tokens) if _NUMBER.fullmatch(token)] or [place])
            tokens[place] = rng.choice(_NUMBERS)
        elif chance < 0.7:
            tokens[place] = rng.choice(_SCRAPS)
        elif chance < 0.8:
            tokens[place] = rng.choice(tokens)
        else:
            lines = b"".join(tokens).splitlines(keepends=True) or [b""]
            place = rng.randrange(len(lines))
            lines[place:] = rng.choice([lines[place + 1 :], [rng.choice(lines), *lines[place:]], [lines[place][:9]]])
            tokens = _TOKEN.findall(b"".join(lines)) or [b""]
    return b"".join(tokens)


def corrupted(data, rng):
    """For a binary file: a few bytes that are in use are changed, or its end is lost."""
    if rng.random() < 0.1:
        return data[: rng.randrange(len(data))]
    data, used = bytearray(data), [place for place, byte in enumerate(data) if byte]
    for _ in range(rng.choice((1, 2, 8))):
        data[(rng.choice(used) + rng.randrange(4)) % len(data)] = rng.choice((0, 127, 255, rng.randrange(256)))
    return bytes(data)


def changed(value, rng):
    """A copy with one part replaced or gone, at any depth."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.08:
        return copy.deepcopy(rng.choice(VALUES))
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = changed(value[key], rng)
    return value
