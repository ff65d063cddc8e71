"""A machine that drives to and fro on level soil, and the published laws, written out apart from the product's."""

import cmath

import numpy as np

from rig import FAR_TREE, site_on, tract_of

TRACK = 1.15  # m from the built-in machines' middle to their wheels'


def reference_rut(cone_index, load, wheels, b=0.7, d=1.34, h=0.33, p=400, a=3):
    """m, from kPa and kN."""
    deflection = 0.008 + 0.001 * (0.365 + 170 / p) * load
    numeric = cone_index * b * d / load * (deflection / h) ** 0.5 / (1 + b / (2 * d))
    return 0.224 * d / numeric**1.25 * wheels ** (1 / a)


class Lane:
    """The machine starts at the origin, at a slant to the grids."""

    def __init__(self, soil, machine="harvester", heading=0.3, **ground):
        self.site = site_on(tract_of(FAR_TREE, soil=soil, **ground))
        self.seat, self.way = self.site.add(machine, (0, 0), heading), cmath.exp(1j * heading)
        self.site.step(150)

    @property
    def place(self):
        """m along the lane, and to its left."""
        return complex(*self.seat.position[:2]) / self.way

    def drive_to(self, along, lever=0.7):
        sign = 1 if along > self.place.real else -1
        self.seat.set_controls(drive=sign * lever)
        for _ in range(600):
            if (along - self.place.real) * sign <= 0 or self.seat.ended:
                break
            self.site.step(10)

    def rut(self, along, left=TRACK):
        at = (along + 1j * left) * self.way
        return float(self.site.rut_depth(at.real, at.imag))


def ruts_and_laws(cone_index, machine="harvester"):
    """By the number of wheels: the depth, and the law's. The loads are those of the standing machine."""
    lane = Lane(cone_index, machine)
    loads = lane.seat.machine.carrier.row.wheels.array["load"] / 1000
    first, mean = loads[0], lane.seat.machine.dimensions.mass * 9.81 / 8000
    lane.drive_to(6)
    foremost = max(at.x for at in lane.seat.machine.dimensions.wheels.values())
    found = {1: (lane.rut(lane.place.real + foremost - 0.55), reference_rut(cone_index, first, 1))}
    for passes, end in enumerate((16, 2, 16, 2), 1):
        lane.drive_to(end)
        depth = np.mean([lane.rut(along) for along in np.linspace(8, 10, 9)])
        found[4 * passes] = depth, reference_rut(cone_index, mean, 4 * passes)
    return {wheels: found[wheels] for wheels in (1, 4, 16)}
