"""The proxy beside the penalty method: pressing on a thin plate, and dragging over it with friction.

    python examples/proxy_and_penalty.py [proxy_and_penalty.png]

The penalty method pushes the hand out of the far side once it is past the middle. Its friction goes
by the sign of the velocity, so it chatters when the hand should stick.
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import worksite as ws

DT, MASS, ARM, DAMPING = 0.001, 0.1, 300.0, 3.0  # s; and the hand's kg, N/m and N·s/m
TIMES = np.arange(0, 2, DT)


def held(method: str, thickness: float, friction: float, wanted: np.ndarray) -> np.ndarray:
    """Rows of position and force, for a hand that is drawn along a path over a plate."""
    proxy = ws.Proxy(ws.Box((1, 1, thickness)), stiffness=1000, friction=friction, method=method)
    position, velocity, rows = wanted[0].copy(), np.zeros(3), []
    for goal in wanted:
        force = proxy.update(position, DT)
        velocity += DT * (force + ARM * (goal - position) - DAMPING * velocity) / MASS
        position += DT * velocity
        rows.append([*position, *force])
    return np.array(rows)


pressing = np.outer(0.005 - 0.015 * TIMES, (0, 0, 1))
dragging = np.column_stack([0.015 * np.clip(TIMES - 0.5, 0, 1), 0 * TIMES, 0.055 - 0.06 * np.minimum(TIMES, 0.4)])
runs = {name: (held(name, 0.004, 0, pressing), held(name, 0.1, 0.5, dragging)) for name in ("penalty", "proxy")}


def plot(path: str) -> None:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    through, chatter = figure.subplots(1, 2)
    through.axhspan(-2, 2, color="0.9", label="the plate")
    for name, (pressed, dragged) in runs.items():
        through.plot(TIMES, 1000 * pressed[:, 2], label=name)
        chatter.plot(TIMES, dragged[:, 3], linewidth=0.3 if name == "penalty" else 2)
    through.set(title="Pressing on a 4 mm plate", xlabel="time, s", ylabel="the hand's height, mm")
    chatter.set(title="Dragging with μ = 0.5", xlabel="time, s", ylabel="friction, N")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=120)
    print(f"The picture is in {path}")


if __name__ == "__main__":
    plot(sys.argv[1] if len(sys.argv) > 1 else "proxy_and_penalty.png")
