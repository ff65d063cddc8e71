"""Small files that ask for much. Run as a program, it reads each under a cap on memory and prints how that went."""

import json
import struct
import sys
import time
import zlib
from pathlib import Path

from readers import GRID, HPR, PRICES, READERS, URDF, Reader, furnish
from worksite.errors import InputError
from worksite.geometry.mesh_file import load_mesh
from worksite.recording import blocks
from worksite.recording.reader import Recording

ROOM = 400 << 20  # bytes, beyond what the imports take
DEEP = 100_000
_LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(10))
_OUTSIDE = '<!ENTITY e10 SYSTEM "two-lengths.csv">'
_DEFAULTS = "<!ATTLIST a " + " ".join(f'a{k} CDATA "x"' for k in range(900)) + ">"
_STANFORD = '<HarvestedProduction xmlns="urn:skogforsk:stanford2010">'
_MORE = {
    "stl": Reader(".stl", "", load_mesh),
    "dae": Reader(".dae", "", load_mesh),
    "ply": Reader(".ply", "", load_mesh),
    "recording": Reader(".wsr", "", lambda path: Recording(path).for_viewing()),
}


def _recording(piece, count):
    """Its scene inflates to `count` pieces. After a full flush, the same piece packs to the same bytes."""
    packer = zlib.compressobj()
    first, later = (packer.compress(piece) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    checksum = 1
    for _ in range(count if count < 100 else 0):
        checksum = zlib.adler32(piece, checksum)
    packed = first + later * (count - 1) + packer.flush()[:-4] + struct.pack(">I", checksum)
    scene = blocks.BLOCK.pack(blocks.SCENE, len(packed), zlib.crc32(packed)) + packed
    rest = blocks.pack_block(blocks.SETUP, b"{}") + blocks.pack_block(blocks.FRAMES, b"")
    return blocks.OPENING.pack(blocks.SIGNATURE, blocks.VERSION) + scene + rest


def _with(name, old, new):
    return READERS[name].text.replace(old, new)


def bombs():
    """A reader, the file, and words of the message."""
    for entities in (_LAUGHS, _OUTSIDE):
        yield "urdf", f'<!DOCTYPE robot [{entities}]><robot name="&e10;"/>', "entities"
        yield "hpr", f"<!DOCTYPE a [{entities}]>{_STANFORD}&e10;</HarvestedProduction>", "DOCTYPE"
        yield "dae", f"<!DOCTYPE a [{entities}]><COLLADA>&e10;</COLLADA>", "entities"
    yield "urdf", f"<!DOCTYPE robot [{_DEFAULTS}]><robot>{'<a/>' * DEEP}</robot>", "default attributes"

    yield "urdf", "<robot>" + "<a>" * DEEP, "nested 100 deep"
    yield "hpr", _STANFORD + "<a>" * DEEP, "depth"
    yield "wkt", "GEOMETRYCOLLECTION (" * DEEP, "nested"
    yield "geojson", "[" * DEEP, "nested"
    yield "report", "[" * DEEP, "recursion"
    yield "recording", _recording(b"[" * DEEP, 1), "recursion"
    for name in ("scene", "machine", "program", "exercise", "sweep"):
        yield name, "a = " + "[" * DEEP, "nested"
        yield name, "a" + ".a" * DEEP + " = 1", "nested"
        yield name, "version = 0x" + "f" * DEEP, "64 bits"
    yield "program", "version = 1\nsteps = " + "[{ repeat = 2, steps = " * 20 + "[]" + "}]" * 20, "nested 8 deep"

    yield "grid", GRID.replace("s 3", "s 1000000000"), "limit"
    yield "grid", GRID.replace("s 3", "s 5000"), "cut short"
    yield "grid", GRID + "1 " * 5_000_000, "too long"
    yield "stand", "x,y,dbh" + ",a" * 997 + "\n1" * 150_000, "more cells"
    yield "stand", "x,y,dbh" + "\n" * 5_000_000, "more lines"
    yield "stand", "x,y,dbh" + ",a" * 5000 + "\n1,2,3", "limit"
    yield "queries", ("(" * 50_000 + "\n") * 20, "no rows"
    yield "wkt", "POLYGON" + " " * 1_000_000, "no POLYGON"
    yield "wkt", "MULTIPOLYGON (" + "EMPTY," * 2_000_000, "more vertices"
    yield "wkt", "POLYGON ((" + "".join(f"{k * k % 997} {k**3 % 991}," for k in range(20_000)) + "0 0))", "cross"
    yield "geojson", "[" + "[]," * 2_000_000, "more vertices"
    yield "stand", "x,y,dbh\n1,2,3" + "," * 2_000_000, "line longer"
    yield "stand", "x,y,dbh_mm\n" + "".join(f"{k % 99 / 99},{k // 99 / 99},6\n" for k in range(5000)), "no room"
    diagonals = "".join(f"all,{k // 200},{10 + k % 200},{100 + k % 200},1\n" for k in range(4000))
    yield "prices", PRICES + diagonals, "more pairs"
    yield "hpr", _STANFORD + "<a/>" * 2_000_000, "1,000,000 tags"
    yield "scene", "version = 1\nterrain.heights = [[" + '"",' * 2_000_000, "more values"
    yield "scene", "version = 1\nterrain = { seed = 1, size = [1e9, 1e9] }", "at most"
    yield "exercise", 'version = 1\nexercise = { goal = "g", generate = 1000000000 }', "less than"
    yield "sweep", f"version = 1\nseeds = {[*range(1000)]}\nsettings.feed_pace = {[*range(1000)]}", "combinations"
    yield "stl", b"\0" * 80 + b"\xff" * 54, "cut short"
    yield (
        "ply",
        "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\nend_header\n",
        "ply",
    )
    yield "recording", _recording(b" " * (1 << 20), 5000), "1 GiB"
    yield "recording", _recording(b"[]," * (1 << 18), 30), "more values"

    yield "urdf", URDF.replace('"1.5"/>', '"nan"/>'), "must be a number"
    yield "hpr", HPR.replace("<DBH>200", "<DBH>NaN"), "must be a number"
    yield "wkt", _with("wkt", "10.5 0", "nan 0"), "not a number"
    yield "geojson", _with("geojson", "10.5", "NaN"), "not a number"
    yield "grid", GRID.replace("cellsize 2.5", "cellsize nan"), "not a number"
    yield "device", _with("device", "0.25", "nan"), "must be a number"
    yield "scene", _with("scene", "0.005", "nan"), "finite"


def main(folder):
    import resource

    import psutil

    for reader in READERS.values():  # They import what they need.
        reader.result(folder)
    __import__("trimesh"), __import__("collada")
    most = psutil.Process().memory_info().vms + ROOM
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    for name, content, cause in bombs():
        began, message = time.process_time(), "it was read"
        try:
            (READERS | _MORE)[name].result(folder, content)
        except InputError as error:
            message = str(error).replace(str(folder), "")
        print(json.dumps([name, cause, message, time.process_time() - began]), flush=True)


if __name__ == "__main__":
    main(furnish(Path(sys.argv[1])))
