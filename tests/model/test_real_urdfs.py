"""Every URDF of example-robot-data, against Pinocchio."""

from xml.etree import ElementTree

import numpy as np
import pinocchio as pin
import pytest

import worksite as ws
from robots import ROOT, URDFS


class Peer:
    """Pinocchio with every joint independent, and the mimics reduced here from the file's own text."""

    def __init__(self, path, names):
        self.model = pin.buildModelFromUrdf(str(path))
        self.data = self.model.createData()
        mimics = {joint.get("name"): joint.find("mimic") for joint in ElementTree.parse(path).findall("joint")}
        self.gearing, self.offsets = np.zeros((self.model.nv, len(names))), np.zeros(self.model.nv)
        for row, name in enumerate(list(self.model.names)[1:]):
            factor = 1.0
            while name not in names:
                self.offsets[row] += factor * float(mimics[name].get("offset", 0))
                factor *= float(mimics[name].get("multiplier", 1))
                name = mimics[name].get("joint")
            self.gearing[row, names.index(name)] = factor

    def configuration(self, q):
        return pin.integrate(self.model, pin.neutral(self.model), self.gearing @ q + self.offsets)


def assert_close(ours, theirs):
    assert np.linalg.norm(ours - theirs) <= 1e-8 * np.linalg.norm(theirs)


def test_all_the_files_are_there():
    assert len(URDFS) >= 60


@pytest.mark.parametrize("name", URDFS)
def test_it_agrees_with_pinocchio(name):
    machine = ws.load_machine(URDFS[name])
    peer = Peer(URDFS[name], machine.joint_names)
    model, data, gearing = peer.model, peer.data, peer.gearing
    q, qd, qdd = np.random.default_rng(0).uniform(-1, 1, (3, len(machine.joint_names)))
    full = peer.configuration(q)
    pin.framesForwardKinematics(model, data, full)
    for link in machine.link_names:
        frame = model.getFrameId(link, pin.FrameType.BODY)
        assert np.abs(machine.link_pose(q, link) - data.oMf[frame].homogeneous).max() < 1e-10
    if not len(q):
        return
    jacobian = pin.computeFrameJacobian(model, data, full, frame, pin.LOCAL_WORLD_ALIGNED).reshape(6, -1)
    assert machine.jacobian(q, link) == pytest.approx(jacobian @ gearing, abs=1e-10)
    if any("were changed" in warning for warning in machine.warnings):
        return
    matrix = gearing.T @ pin.crba(model, data, full) @ gearing
    forces = gearing.T @ pin.rnea(model, data, full, gearing @ qd, gearing @ qdd)
    assert_close(machine.mass_matrix(q), matrix)
    assert_close(machine.inverse_dynamics(q, qd, qdd), forces)
    if np.linalg.cond(matrix) < 1e12:
        bias = gearing.T @ pin.nonLinearEffects(model, data, full, gearing @ qd)
        assert_close(machine.forward_dynamics(q, qd, qdd), np.linalg.solve(matrix, qdd - bias))


@pytest.mark.parametrize("name", URDFS)
def test_only_the_known_files_lack_meshes_or_leaders(name):
    warnings = "\n".join(ws.load_machine(URDFS[name]).warnings)
    assert ("was not found" in warnings) == (name == "romeo_laas_small")
    assert ("made independent" in warnings) == (name == "alex_psyonic_hands")
    assert ("up_axis" in warnings) == name.startswith("icub")
    assert "is not URDF" not in warnings


def test_the_icub_s_legs_hang_down_from_its_joints():
    """Its meshes need their up_axis. Without it they lie level."""
    machine = ws.load_machine(URDFS["icub"])
    link = next(link for link in machine.links if link.name == "l_lower_leg")
    turn = machine.link_pose(np.zeros(len(machine.joint_names)), link.name)[:3, :3]
    for (part,) in (link.parts, link.visuals):
        assert np.ptp(part.shape.vertices @ (turn @ np.array(part.rotation)).T, axis=0).argmax() == 2


def test_the_file_without_links_is_refused():
    with pytest.raises(ws.InputError, match=r"ur3\.urdf, line \d+: this <robot> has no <link>"):
        ws.load_machine(next(ROOT.rglob("ur3.urdf")))


@pytest.mark.parametrize("name", ["ur5_robot", "panda", "anymal", "solo12"])
def test_meshes_fill_the_same_boxes_as_assimp_finds(name):
    import coal

    machine = ws.load_machine(URDFS[name])
    meshes = {
        part.shape.path: part.shape for link in machine.links for part in link.looks if "Mesh" in repr(part.shape)
    }
    for path, mesh in list(meshes.items())[-4:]:
        theirs = coal.MeshLoader().load(str(path), np.array(mesh.scale)).vertices()
        ours = mesh.vertices[mesh.triangles.ravel()]
        assert np.array([ours.min(0), ours.max(0)]) == pytest.approx(np.array([theirs.min(0), theirs.max(0)]), abs=1e-5)
