"""Forward, symplectic and backward Euler on a mass and spring.

    python examples/three_eulers.py [three_eulers.png]

Forward Euler multiplies the energy by 1 + T²K/M at every step, and backward Euler divides by it.
Worksite's explicit step is the symplectic one, and its implicit step the backward one.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import worksite as ws

MASS, STIFFNESS, STEP, STEPS = 1.0, 40.0, 0.02, 200  # kg, N/m, s


def forward_euler() -> np.ndarray:
    """Rows of position and speed. No world steps like this, since it always diverges."""
    states = [(1.0, 0.0)]
    for _ in range(STEPS):
        place, speed = states[-1]
        states.append((place + STEP * speed, speed - STEP * STIFFNESS * place / MASS))
    return np.array(states)


def simulated(integrator: str) -> np.ndarray:
    world = ws.World(dt=STEP, integrator=integrator)
    robot = world.add_machine(ws.load_machine(Path(__file__).with_name("mass-and-spring.toml")), joint_damping=0)
    robot.set_state([1.0])
    states = [(1.0, 0.0)]
    for _ in range(STEPS):
        world.step()
        states.append((robot.q[0], robot.qd[0]))
    return np.array(states)


def energy(states: np.ndarray) -> np.ndarray:
    return (STIFFNESS * states[:, 0] ** 2 + MASS * states[:, 1] ** 2) / 2


def plot(runs: dict[str, np.ndarray], path: str) -> None:
    figure, time = Figure(figsize=(11, 3.6), layout="constrained"), STEP * np.arange(STEPS + 1)
    motion, phase, power = figure.subplots(1, 3)
    motion.plot(time, np.cos(np.sqrt(STIFFNESS / MASS) * time), "k:", label="exact", zorder=3)
    for name, states in runs.items():
        motion.plot(time, states[:, 0], label=name)
        phase.plot(*states.T)
        power.semilogy(time, energy(states))
    motion.set(xlabel="time, s", ylabel="position, m")
    phase.set(xlabel="position, m", ylabel="speed, m/s")
    power.set(xlabel="time, s", ylabel="energy, J")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=120)
    print(f"The picture is in {path}")


runs = {
    "forward Euler": forward_euler(),
    'symplectic Euler: "explicit"': simulated("explicit"),
    'backward Euler: "implicit"': simulated("implicit"),
}

if __name__ == "__main__":
    plot(runs, sys.argv[1] if len(sys.argv) > 1 else "three_eulers.png")
