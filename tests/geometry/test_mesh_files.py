import numpy as np
import pytest
import trimesh

import worksite as ws
from worksite.geometry import mesh_file

BOX = trimesh.creation.box(bounds=[(0, 0, 0), (1, 2, 3.5)])
DAE = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="inch" meter="0.0254"/><up_axis>Y_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
<diffuse><color>1 0.2 0 1</color></diffuse></phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="orange"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 1 0 0 1 1 0 0 1 0</float_array><technique_common>
<accessor source="#a" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><vcount>4</vcount><p>0 1 2 3</p>
</polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><translate>10 0 0</translate>
<node><rotate>0 0 1 90</rotate><scale>2 1 1</scale><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="m" target="#orange"/></technique_common></bind_material></instance_geometry></node>
</node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def bounds(mesh):
    return np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])


def saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "kind"), [("a.STL", "stl"), ("a.stl", "stl_ascii"), ("a.obj", "obj"), ("a.ply", "ply")]
)
def test_each_format_gives_the_box(tmp_path, name, kind):
    mesh = ws.load_mesh(saved(tmp_path, name, BOX.export(file_type=kind)), scale=2)
    assert bounds(mesh) == pytest.approx(2 * BOX.bounds)
    assert (len(mesh.triangles), mesh.colours) == (12, None)


@pytest.mark.parametrize(("name", "kind"), [("a.stl", "stl_ascii"), ("a.obj", "obj")])
def test_text_formats_read_as_windows_saves_them(tmp_path, name, kind):
    text = BOX.export(file_type=kind).replace(".", ",").replace("\n", "\r\n")
    assert bounds(ws.load_mesh(saved(tmp_path, name, text.encode("utf-16")))) == pytest.approx(BOX.bounds)


def test_a_binary_stl_may_start_with_solid_and_end_with_padding(tmp_path):
    data = b"solid facet" + BOX.export(file_type="stl")[11:] + b"\0\0"
    assert bounds(ws.load_mesh(saved(tmp_path, "a.stl", data))) == pytest.approx(BOX.bounds)


def test_gltf_is_placed_by_its_nodes_and_turned_upright(tmp_path):
    box = BOX.copy()
    box.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=[255, 55, 0])
    )
    scene = trimesh.Scene()
    scene.add_geometry(box, transform=trimesh.transformations.translation_matrix((0, 10, 0)))
    mesh = ws.load_mesh(saved(tmp_path, "a.glb", scene.export(file_type="glb")))
    assert bounds(mesh) == pytest.approx(np.array([(0, -3.5, 10), (1, 0, 12)]))
    assert mesh.colours[0].tolist() == [255, 128, 0, 255]


def test_obj_takes_colours_from_its_materials(tmp_path):
    saved(tmp_path, "a.mtl", "newmtl blue\nKd 0 0 1\n")
    mesh = ws.load_mesh(saved(tmp_path, "a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl blue\nf 1 2 3\n"))
    assert mesh.colours.tolist() == [[0, 0, 255, 255]]


def test_dae_has_units_node_transforms_and_colours(tmp_path):
    mesh = ws.load_mesh(saved(tmp_path, "a.dae", DAE))
    assert bounds(mesh) == pytest.approx(0.0254 * np.array([(9, 0, 0), (10, 2, 0)]), abs=1e-7)
    assert mesh.colours.tolist() == [[255, 51, 0, 255]] * 2


def test_a_broken_material_loses_no_triangles(tmp_path):
    mesh = ws.load_mesh(saved(tmp_path, "a.dae", DAE.replace('url="#e"', 'url="#gone"')))
    assert (len(mesh.triangles), mesh.colours) == (2, None)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.stl", BOX.export(file_type="stl")[:-30], "cut short"),
        ("a.stl", "", "is empty"),
        ("a.obj", "v 0 0 0\n", "no triangles"),
        ("a.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "finite"),
        ("a.dae", DAE[:900], "damaged"),
        ("a.dae", DAE.replace('url="#g"', 'url="#gone"'), "damaged"),
        ("a.glb", "glTF but not really", "damaged"),
        ("a.step", "ISO-10303", "The choices are: .stl"),
    ],
    ids=lambda value: repr(value[:8]),
)
def test_a_bad_file_gets_one_message(tmp_path, name, data, words):
    with pytest.raises(ws.InputError, match=f"{name}.*{words}"):
        ws.load_mesh(saved(tmp_path, name, data))


def test_the_limit_on_triangles(tmp_path, monkeypatch):
    monkeypatch.setattr(mesh_file, "MAX_TRIANGLES", 11)
    with pytest.raises(ws.InputError, match="limit of 11 triangles"):
        ws.load_mesh(saved(tmp_path, "a.stl", BOX.export(file_type="stl")))
