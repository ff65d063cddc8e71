import struct

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

import worksite as ws

NOTCH = np.array([(0, 0, 0), (3, 0, 0), (3, 3, 0), (2, 3, 0), (2, 1, 0), (1, 1, 0), (1, 3, 0), (0, 3, 0)], dtype=float)
DART = np.array([(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)], dtype=float)


def numbers(values):
    return " ".join(map(str, np.ravel(values)))


def obj(points):
    return "".join(f"v {numbers(point)}\n" for point in points) + f"f {numbers(np.arange(len(points)) + 1)} # one\n"


def ply(points, form="ascii"):
    head = f"ply\nformat {form} 1.0\nelement vertex {len(points)}\n" + "".join(f"property double {a}\n" for a in "xyz")
    head += "element face 1\nproperty list uchar int vertex_indices\n"
    head += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue")) + "end_header\n"
    face = (len(points), *range(len(points)), 255, 0, 0)
    if form == "ascii":
        return head + "".join(f"{numbers(point)}\n" for point in points) + numbers(face) + "\n"
    return head.encode() + points.astype("<f8").tobytes() + struct.pack(f"<B{len(points)}i3B", *face)


def dae(points, faces=None, asset="", instance='<instance_geometry url="#g"/>', more=""):
    faces = (
        faces or f'<polylist count="1">@<vcount>{len(points)}</vcount><p>{numbers(range(len(points)))}</p></polylist>'
    )
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="{points.size}">
{numbers(points[:1])} <!-- 9 9 9 --> {numbers(points[1:])}</float_array>
<technique_common><accessor source="#a" count="{len(points)}" stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{faces.replace("@", '<input semantic="VERTEX" source="#v" offset="0"/>')}</mesh></geometry></library_geometries>{more}
<library_visual_scenes><visual_scene id="s"><node>{instance}</node></visual_scene></library_visual_scenes></COLLADA>"""


@pytest.fixture
def load(tmp_path_factory):
    def load(suffix, content):
        path = tmp_path_factory.mktemp("mesh") / f"a.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ws.load_mesh(path)

    return load


def areas(mesh):
    """Each triangle's, as a vector along its normal."""
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


@pytest.mark.parametrize(
    ("suffix", "write"), [("obj", obj), ("dae", dae), ("ply", ply), ("ply", lambda p: ply(p, "binary_little_endian"))]
)
@pytest.mark.parametrize("outline", [NOTCH, DART], ids=["notch", "dart"])
def test_a_concave_face_keeps_its_area_and_its_side(load, suffix, write, outline):
    for first in range(len(outline)):
        turn = Rotation.random(random_state=first)
        found = areas(load(suffix, write(turn.apply(np.roll(outline, first, axis=0)))))
        area = shapely.Polygon(outline).area
        assert np.linalg.norm(found, axis=1).sum() == pytest.approx(area, rel=1e-5)
        assert found.sum(axis=0) == pytest.approx(turn.apply([0, 0, area]), abs=1e-4)


def test_a_ply_of_mixed_faces_keeps_their_colours(load):
    text = ply(NOTCH).replace("face 1", "face 2") + "3 0 1 2 0 0 255\n"
    mesh = load("ply", text)
    assert areas(mesh)[:, 2][mesh.colours[:, 0] == 255].sum() == 7 and mesh.colours[-1, 2] == 255


def test_an_obj_that_counts_backwards(load):
    parts = (
        "".join(f"v {numbers(p)}\n" for p in each) + f"f {numbers(range(-len(each), 0))}\n" for each in (NOTCH, DART)
    )
    assert abs(areas(load("obj", "# f 1 2 3\n".join(parts)))).sum() == 7 + 4


def test_a_face_with_a_hole(load):
    points = np.array([(0, 0, 0), (3, 0, 0), (3, 3, 0), (0, 3, 0), (1, 1, 0), (1, 2, 0), (2, 2, 0), (2, 1, 0)], float)
    faces = '<polygons count="2">@<p>4 7 6</p><ph><p>0 1 2 3</p><h>4 5 6 7</h></ph></polygons>'
    assert abs(areas(load("dae", dae(points, faces)))).sum() == 8.5


def test_what_is_commented_out_does_not_count(load):
    asset = '<!-- <unit meter="0.0254"/> </asset> --><unit meter="2"/>'
    assert np.ptp(load("dae", dae(NOTCH, asset=asset)).vertices, axis=0).tolist() == [6, 6, 0]


def test_geometry_under_a_skin_of_a_morph(load):
    controllers = """<library_controllers><controller id="m"><morph source="#g"/></controller><controller id="c">
<skin source="#m"><bind_shape_matrix>1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix></skin>
</controller></library_controllers>"""
    instance = '<translate>0 0 1</translate><instance_controller url="#c"><skeleton>#j</skeleton></instance_controller>'
    mesh = load("dae", dae(NOTCH, instance=instance, more=controllers))
    assert mesh.vertices.min(axis=0).tolist() == [5, 0, 1] and abs(areas(mesh)).sum() == 7


@pytest.mark.parametrize("line", ["v\t", "  v ", "\tv\t"])
def test_an_obj_s_lines_may_be_indented_or_have_tabs(load, line):
    text = obj(NOTCH).replace("v ", line, 3).replace("f ", line.replace("v", "f"))
    assert areas(load("obj", text)).sum(axis=0) == pytest.approx([0, 0, 7])
