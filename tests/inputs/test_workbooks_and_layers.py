import json
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pyogrio
import pytest
import shapely
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P
from pyproj import Transformer

from worksite.batch.parcels import parcel_of
from worksite.errors import InputError
from worksite.forest.stands.reader import read_stand
from worksite.timber.price_files import load_prices

ROWS = [["x", "y", "species", "dbh_cm"], [3.125, 4.2, "björk", 30.5], [8, 6.7, "pine", "25,5"]]
X, Y = np.array([511125.125, 511130.0]), np.array([6662569.0, 6662571.5])


def workbook(path, change=None, **sheets):
    book = openpyxl.Workbook()  # Its first sheet stays empty.
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(path)
    return path


def layer(path, x=X, y=Y, crs="EPSG:3006", shapes=None, **options):
    fields = [
        np.array(["björk", "pine"], dtype=object),
        np.array([30.5, 25.5]),
        np.array([1.0, 2.0]),
        np.array([1.0, 9.0]),
    ]
    shapes = shapely.points(x, y) if shapes is None else shapes
    names, kind = ["species", "dbh_cm", "x", "y"], shapes[0].geom_type
    pyogrio.raw.write(path, shapely.to_wkb(shapes), fields, names, crs=crs, geometry_type=kind, **options)
    return path


def check(stand, x=(3.125, 8), y=(4.2, 6.7)):
    np.testing.assert_allclose([stand.x, stand.y], [x, y], atol=1e-3, rtol=0)
    assert stand.species == ("birch", "pine") and stand.dbh == pytest.approx([0.305, 0.255])


def test_a_workbook_with_a_title_a_margin_totals_and_other_sheets(tmp_path):
    rows = [["Plot 3", date(2024, 5, 1)], [], *([None, *row] for row in ROWS), [], [None, "Total", None, None, 56]]
    check(read_stand(workbook(tmp_path / "a.xlsx", Notes=[["Species", "are local"]], Trees=rows)))


def test_an_open_document_sheet(tmp_path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="Trees")
    for values in ROWS:
        sheet.addElement(row := TableRow())
        for value in values:
            kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            row.addElement(cell := TableCell(**kind))
            cell.addElement(P(text=str(value)))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "a.ods")
    check(read_stand(tmp_path / "a.ods"))
    sheet.addElement(row := TableRow(numberrowsrepeated=1_000_000))
    row.addElement(TableCell(numbercolumnsrepeated=1000))
    book.save(tmp_path / "blank.ods")
    check(read_stand(tmp_path / "blank.ods"))
    row.addElement(TableCell(valuetype="float", value=1))
    book.save(tmp_path / "vast.ods")
    with pytest.raises(InputError, match="limit"):
        read_stand(tmp_path / "vast.ods")


def test_sheets_that_are_alike_are_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", North=ROWS[:2], South=ROWS)
    with pytest.raises(InputError, match=r"'North', 'South'.*--layer"):
        read_stand(path)
    check(read_stand(path, layer="south"))


def test_a_merged_cell_holds_for_its_rows(tmp_path):
    rows = [["species", "dbh_cm"], ["pine", 20], [None, 25], ["birch", 30], ["birch", 20]]
    path = workbook(tmp_path / "a.xlsx", lambda sheet: sheet.merge_cells("A2:A3"), Trees=rows)
    assert read_stand(path).species == ("pine", "pine", "birch", "birch")


def test_a_merged_cell_holds_for_its_rows_in_an_open_document(tmp_path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="Träd & buskar")
    for values in [["dbh_cm", "species"], ["20", "pine"], ["25", None], ["30", "birch"], ["20", "birch"]]:
        sheet.addElement(row := TableRow())
        for value in values:
            span = {"numberrowsspanned": 2, "numbercolumnsspanned": 1} if value == "pine" else {}
            row.addElement(cell := TableCell(valuetype="string", **span) if value else CoveredTableCell())
            if value:
                cell.addElement(P(text=value))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "a.ods")
    assert read_stand(tmp_path / "a.ods").species == ("pine", "pine", "birch", "birch")


def test_prices_in_a_workbook(tmp_path):
    rows = [["Species", "Product", "Min top (cm)", "Length (m)", "Price (€/m³)"], ["pine", "Saw", 15, 4.3, 1.125]]
    (product,) = load_prices(workbook(tmp_path / "p.xlsx", Prices=rows)).products.values()
    assert product.cells[150, 430][0] == 1.125


def test_bad_workbooks(tmp_path):
    cut = tmp_path / "cut.xlsx"
    cut.write_bytes(workbook(cut, Trees=ROWS).read_bytes()[:-200])
    causes = {
        cut: "damaged",
        workbook(tmp_path / "error.xlsx", Trees=[*ROWS, ["#DIV/0!", 1, "pine", 20]]): "row 4.*DIV.*not a number",
        workbook(tmp_path / "date.xlsx", Trees=[*ROWS, [1, 1, "pine", date(2024, 5, 12)]]): "row 4.*not a number",
        workbook(tmp_path / "far.xlsx", lambda sheet: sheet.cell(1_000_000, 16_000, 1), Trees=ROWS): "limit",
        workbook(tmp_path / "none.xlsx"): "empty",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_stand(path)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_a_layer_s_points_outrank_its_attributes(tmp_path, suffix):
    check(stand := read_stand(layer(tmp_path / f"a.{suffix}")), X, Y)
    assert "EPSG:3006" in stand.system.name


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_a_layer_that_names_no_system(tmp_path, suffix):
    path = layer(tmp_path / f"a.{suffix}", crs=None)
    check(stand := read_stand(path), X, Y)
    assert stand.system is None and "EPSG:3006" in read_stand(path, crs="EPSG:3006").system.name


def test_geojson_in_degrees(tmp_path):
    path = layer(
        tmp_path / "a.geojson", *Transformer.from_crs(32633, 4326, always_xy=True).transform(X, Y), "EPSG:4326"
    )
    check(read_stand(path), X, Y)
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    check(read_stand(path), X, Y)


def test_a_shapefile_in_capitals_in_a_zip_and_in_a_sweep(tmp_path):
    layer(tmp_path / "a.shp")
    parts = [part.rename(part.with_name(part.name.upper())) for part in sorted(tmp_path.iterdir())]
    with zipfile.ZipFile(tmp_path / "trees.zip", "w") as archive:
        for part in parts:
            archive.write(part, f"export/{part.name}")
    for path in (tmp_path / "A.SHP", tmp_path / "trees.zip", parcel_of(tmp_path, "A.SHP").unpack(tmp_path / "worker")):
        check(stand := read_stand(path), X, Y)
        assert "EPSG:3006" in stand.system.name
    (tmp_path / "A.DBF").unlink()
    with pytest.raises(InputError, match=r"lacks its \.dbf"):
        read_stand(tmp_path / "A.SHP")


def test_the_layer_of_points_is_found_among_others(tmp_path):
    path = layer(tmp_path / "a.gpkg", shapes=shapely.buffer(shapely.points(X, Y), 2), layer="crowns")
    check(read_stand(layer(path, layer="stems")), X, Y)
    check(read_stand(path, layer="crowns"), (1, 2), (1, 9))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"type": "FeatureCollection", "features": []}, "no features"),
        ({"type": "FeatureCollection", "crs": {"type": "link", "properties": {"href": "a.prj"}}}, "links"),
        ({"trees": []}, "not a GeoJSON"),
    ],
)
def test_bad_geojson(tmp_path, document, cause):
    (tmp_path / "a.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        read_stand(tmp_path / "a.json")
