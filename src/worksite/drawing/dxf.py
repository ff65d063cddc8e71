"""A page as DXF, at true size in mm, with a layer for each kind of line."""

import io

from ezdxf import colors, units
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.lldxf.const import LWPOLYLINE_PLINEGEN, VALID_DXF_LINEWEIGHTS

from worksite.drawing.page import BLACK, STYLES, Page, printable

_ALIGNMENTS = {
    "start": TextEntityAlignment.LEFT,
    "middle": TextEntityAlignment.CENTER,
    "end": TextEntityAlignment.RIGHT,
}
_CAPITALS = 0.72  # their height, over the text's size
_APPLICATION = "WORKSITE"  # Each line carries its link's name as extended data.
_STRING, _LONGEST = 1000, 255  # DXF's code for a string of extended data, and its most letters
_WEIGHTS_PER_MM = 100


def dxf_of(page: Page) -> str:
    document, size = new("R2010", units=units.MM), 1 / page.scale
    document.appids.add(_APPLICATION)
    document.header["$LWDISPLAY"] = 1
    space = document.modelspace()
    for fill in page.fills:
        hatch = space.add_hatch(dxfattribs={"layer": "FACES"})
        hatch.rgb = colors.RGB.from_hex(fill.colour)
        for polygon in fill.polygons:
            hatch.paths.add_polyline_path((polygon * size).tolist())
    for kind, style in STYLES.items():
        weight = min(VALID_DXF_LINEWEIGHTS, key=lambda each: abs(each - _WEIGHTS_PER_MM * style.width))
        layer = document.layers.add(kind.upper(), lineweight=weight)
        if style.colour != BLACK:  # The default is black on paper and white on a dark screen.
            layer.rgb = colors.RGB.from_hex(style.colour)
        if style.dashes:
            dashes = [dash * size * (-1) ** place for place, dash in enumerate(style.dashes)]
            layer.dxf.linetype = document.linetypes.add(kind.upper(), [sum(style.dashes) * size, *dashes]).dxf.name
    for name in ("FACES", "TEXT"):
        document.layers.add(name)
    for lines in page.lines:
        for polyline in lines.polylines:
            look = {"layer": lines.style.upper(), "flags": LWPOLYLINE_PLINEGEN}
            entity = space.add_lwpolyline((polyline * size).tolist(), format="xy", dxfattribs=look)
            entity.set_xdata(_APPLICATION, [(_STRING, printable(lines.group)[:_LONGEST])])
    for text in page.texts:
        words = printable(text.words).replace("^", "^ ").replace("%%", "%%%%%%")  # DXF's escapes
        written = space.add_text(words, height=_CAPITALS * text.size * size, dxfattribs={"layer": "TEXT"})
        written.set_placement((text.at[0] * size, text.at[1] * size), align=_ALIGNMENTS[text.anchor])
    document.set_modelspace_vport(page.height * size, (page.width * size / 2, page.height * size / 2))
    file = io.StringIO()
    document.write(file)
    return file.getvalue()
