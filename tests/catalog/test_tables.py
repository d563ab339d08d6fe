"""Tables as people save them."""

import csv
import io
import re
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import datetime
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from edge_app.catalog import database
from edge_app.catalog import table as tables
from edge_app.catalog.shelf import Shelf
from edge_app.catalog.sources import read_table
from edge_app.errors import UserError
from edge_app.settings.catalog_config import CatalogConfig
from tests.catalog.tables import OTHER, PRODUCTS, RECIPE, RIB, RUMP, index_of, inspect, table_of

CLEAN = table_of(PRODUCTS).columns
ROWS = list(csv.reader(io.StringIO(PRODUCTS)))


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(merged=(), **sheets):
    book, data = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["B4"].number_format = "000000"
        for area in merged:
            sheet.merge_cells(area)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("recipes", [{}, {"recipes": ()}])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + saved(ROWS),
        "sep=;\n" + saved(ROWS, delimiter=";"),
        saved(ROWS, delimiter="\t", lineterminator="\r"),
        saved(ROWS, quoting=csv.QUOTE_ALL),
        saved([["Products, week 9", "", "", ""], ["Printed", "today"], [], *ROWS]),
        saved([["", *row, "", ""] for row in [ROWS[0], [""] * 4, *ROWS[1:], *ROWS]]),
        saved([*ROWS, [], ["Total: 2 products"], [], ["Printed by Bob", "", "", ""]]),
        saved([*ROWS, ["合计", "2", "", ""]]),
        saved([[*ROWS[0], "", ""], [*ROWS[1], "", "ask Bob"], [*ROWS[2], "", ""]]),
        PRODUCTS.replace("007123", '="007123"').replace("007124", " '007124 "),
    ],
)
def test_the_way_it_was_saved_does_not_matter(text, recipes):
    assert table_of(text, **recipes).columns == CLEAN


def test_headings_that_nothing_knows_are_found_below_a_title():
    text = "Artikelliste\n\nNr;Name, kurz;Preis\n1;Reis;1,20\n2;Mais;0,90\n"
    table = table_of(text)
    assert (list(table.columns), table.numbers) == (["Nr", "Name, kurz", "Preis"], [4, 5])


def test_another_encoding_is_an_option():
    assert table_of(PRODUCTS.encode("gbk"), encoding="gb18030").columns == CLEAN
    with pytest.raises(UserError, match=r"row 2 is not UTF-8.*name its encoding"):
        table_of(PRODUCTS.encode("gbk"))
    for text in (PRODUCTS, "\ufeffgtin\n1\n"):
        with pytest.raises(UserError, match="is UTF-8 text, not LATIN-1"):
            table_of(text, encoding="latin-1")


@pytest.mark.parametrize("gtin", [RUMP[1:], f"{RUMP[1:]}.0", "0 40 12345 67890 1"])
def test_a_gtin_may_be_written_short(gtin):
    assert inspect(index_of(PRODUCTS.replace(RUMP, gtin))).verdict == "pass"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "no rows"),
        ("gtin,product_code\n", "no rows"),
        (PRODUCTS.replace(RUMP, "4.01235E+12"), "row 2, GTIN: '4.01235E.12' .* rounded"),
        (PRODUCTS.replace("007124", '"9,93E+13"'), "row 3, Product Code: .* rounded"),
        (PRODUCTS.replace(RUMP, "soon"), "row 2, GTIN: 'soon' is not a GTIN"),
        (PRODUCTS.replace('"Acme, Inc."', "Acme, Inc."), "row 3 does not have one value"),
        (PRODUCTS.replace('Inc."', "Inc."), "row 3 has a stray quote"),
        (PRODUCTS.replace("Customer", "product_code"), "named twice"),
        (PRODUCTS.replace("华南", "x" * 2001), "row 2 has a cell of more than"),
        (f"gtin,pack date\n{RUMP},03/04/28\n", "row 2, pack date: '03/04/28' is not a date"),
        (f'gtin,net weight\n{RUMP},"1,250"\n', "row 2, net weight: '1,250' could have"),
        (f"gtin;net weight\n{RUMP};1.250\n", "row 2, net weight: '1.250' could have"),
        (f"gtin,description\n{RUMP},#N/A\n", "row 2, description: '#N/A' is a spreadsheet's"),
        (f"gtin,net weight\nx,1\n{RUMP},y\n", "row 2, gtin: .*\n.*row 3, net weight"),
        ('gtin,batch\n"1,2\n3\n', "row 2 has a stray quote.*\n.*row 3 does not have"),
        ("a," * 300_000, "a row of more than"),
        ('"a\n",' * 100_000, "a row of more than"),
        ("a,b\n1,2\n", r"none of the columns \(a, b\)"),
        (PRODUCTS.encode("utf-16-le"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_doubtful_table_is_refused_with_its_row(data, words):
    with pytest.raises(UserError, match=words):
        index_of(data)


def from_csv(folder, rows):
    return table_of(saved(rows))


def from_workbook(folder, rows):
    return table_of(workbook(A=rows), "a.xlsx")


def from_database(folder, rows):
    with closing(sqlite3.connect(folder / "erp.db", isolation_level=None)) as erp:
        erp.execute("PRAGMA synchronous=OFF")
        erp.execute("DROP TABLE IF EXISTS items")
        erp.execute(f"CREATE TABLE items ({','.join(map(repr, rows[0]))})")
        erp.executemany(f"INSERT INTO items VALUES ({','.join('?' * len(rows[0]))})", rows[1:])
    return read_table(CatalogConfig(source="sqlite:///erp.db"), folder, ())


@pytest.mark.parametrize("read", [from_csv, from_workbook, from_database])
def test_each_limit_is_exact(read, tmp_path, monkeypatch):
    def wide(columns):
        return [["batch", *(f"note {n}" for n in range(1, columns))], ["K1"] * columns]

    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    assert len(read(tmp_path, ROWS)) == 2 and len(read(tmp_path, wide(200)).columns) == 200
    assert len(read(tmp_path, [["batch"], ["K" * 2000]])) == 1
    for rows, words in (
        ([*ROWS, ROWS[1]], "more than 2 rows"),
        (wide(201), "more than 200 columns"),
        ([["batch"], ["K" * 2001]], "cell of more than 2,000"),
    ):
        with pytest.raises(UserError, match=words):
            read(tmp_path, rows)


def with_shared_texts(folder, rows):
    """As Excel saves it."""
    with zipfile.ZipFile(io.BytesIO(workbook(A=rows))) as source:
        parts = {name: source.read(name).decode() for name in source.namelist()}
    sheet, inline, numbers = "xl/worksheets/sheet1.xml", 't="inlineStr"><is>(.*?)</is>', count()
    texts = "".join(f"<si>{text}</si>" for text in re.findall(inline, parts[sheet]))
    assert texts
    parts[sheet] = re.sub(inline, lambda _: f't="s"><v>{next(numbers)}</v>', parts[sheet])
    parts["xl/texts.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{texts}</sst>'
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{SHARED_STRINGS}"/><Override'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("<Override", listed, 1)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as target:
        for name, text in parts.items():
            target.writestr(name, text)
    return table_of(data.getvalue(), "a.xlsx")


@pytest.mark.parametrize("read", [from_workbook, with_shared_texts, from_database])
def test_a_long_cell_in_a_large_table_is_refused_before_a_row_is_read(read, tmp_path, monkeypatch):
    monkeypatch.setattr("edge_app.catalog.workbook_size._CHUNK_BYTES", 20_000)
    rows = [["batch", "note", "more"], *([f"K{n}", f"n{n}", "m"] for n in range(1100))]
    rows[5][1:] = "<&>" * 666, "华" * 2000
    rows[9][1] = f"  {'x' * 2000}  "
    assert len(read(tmp_path, rows)) == 1100

    rows[700][1], rows[-1][2] = "华" * 2001, "x" * 2001
    monkeypatch.setattr("edge_app.catalog.workbook.load_workbook", None)
    monkeypatch.setattr(database, "from_rows", None)
    with pytest.raises(UserError) as refusal:
        read(tmp_path, rows)
    named = re.findall(r"row (\d+) has a cell of more than 2,000", str(refusal.value))
    assert named == (["700", "1100"] if read is from_database else ["701", "1101"])


@pytest.mark.skipif(sys.version_info < (3, 11), reason="sqlite3 cannot set its limits")
def test_a_huge_cell_of_a_database_is_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_MOST_LOADED_BYTES", 10_000)
    with pytest.raises(UserError, match="it has a cell of more than 2,000 characters"):
        from_database(tmp_path, [["batch"], ["x" * 20_000]])


def test_a_long_remark_on_another_sheet_and_a_stored_picture_are_no_long_cells(tmp_path):
    rows = [["batch", "photo"], *([f"K{n}", "a"] for n in range(1100))]
    assert len(table_of(workbook(Terms=[["x" * 3000]], Products=rows), "a.xlsx")) == 1100
    rows[1][1] = b"x" * 3000
    assert len(from_database(tmp_path, rows)) == 1100


def test_empty_rows_line_breaks_and_a_wide_sheet_that_is_not_read_do_not_count(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    rows = [["batch", "note"], ["", ""], ["K1", "a\nb\nc"], [], ["K2", "d"]]
    assert len(table_of(saved(rows))) == 2
    rows[1] = []
    assert len(table_of(workbook(Year=[range(365)], Products=rows), "a.xlsx")) == 2


def test_a_letter_may_straddle_the_pieces_in_which_a_file_is_decoded(monkeypatch):
    monkeypatch.setattr("edge_app.catalog.delimited._CHUNK_BYTES", 2)
    assert table_of(PRODUCTS).columns == CLEAN
    with pytest.raises(UserError, match="row 4 is not UTF-8"):
        table_of(PRODUCTS.encode() + b"\xff")


def test_a_workbook_gives_what_its_cells_show():
    headings = ["GTIN", "Product code", "Pack date", "Net weight", "Note"]
    rows = [["Products"], [], headings, [int(RUMP), 7123, datetime(2028, 3, 14), 12.5]]
    data = workbook(Notes=[["Ask the office"]], Products=rows)
    match = inspect(index_of(data, name="a.xlsx")).match
    assert match.number == 4
    assert list(match.cells.values()) == [RUMP[1:], "007123", "2028-03-14", "12.5", ""]


def test_a_merged_cell_holds_its_value_in_every_row():
    rows = [["Products"], ["GTIN", "Batch"], [RIB, "K203"], [None, "K204"], [], [RUMP, "K205"]]
    index = index_of(workbook(["A1:B1", "A3:A5"], A=rows), name="a.xlsx")
    assert index.table.columns == {"GTIN": [RIB, RIB, RUMP], "Batch": ["K203", "K204", "K205"]}
    assert inspect(index, RIB).verdict == "pass"
    assert inspect(index, OTHER).verdict == inspect(index, RIB, "K206").verdict == "reject"
    across = workbook(["B2:C2"], A=[["GTIN", "Note", "Batch"], [RUMP, "K203"]])
    assert inspect(index_of(across, name="a.xlsx")).verdict == "reject"


def test_a_formula_counts_only_with_its_saved_value():
    data = workbook(A=[["GTIN", "Net weight", "Price"], [RUMP, "=10+2.5", "=1+1"]])

    def calculated(cell):
        changed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(changed, "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(b'<c r="B2".*?</c>', cell, old.read(name)))
        return index_of(changed.getvalue(), name="a.xlsx")

    with pytest.raises(UserError, match=r"row 2, Net weight: .* formula with no saved value"):
        index_of(data, name="a.xlsx")
    assert inspect(calculated(b'<c r="B2"><f>1</f><v>12.5</v></c>')).verdict == "pass"
    assert inspect(calculated(b'<c r="B2"><f>1</f><v>13.5</v></c>')).verdict == "reject"
    assert inspect(calculated(b'<c r="B2" t="str"><f>""</f><v/></c>')).verdict == "pass"


def test_totals_and_notes_are_no_part_of_a_workbooks_table():
    rows = [ROWS[0], [*ROWS[1], None, "ask Bob"], ROWS[2], [None] * 5 + ["and Eve"]]
    for foot in (["Total", "=COUNT(B2:B3)"], [None, None, "Total:", 12.5], ["Total 2 products"]):
        assert table_of(workbook(A=[*rows, foot]), "a.xlsx").columns == CLEAN
    assert len(table_of(f"brand,gtin\nTotal,{RUMP}\n")) == 1


def test_a_number_that_was_stored_as_one_is_not_ambiguous(tmp_path):
    shelf = Shelf(tmp_path, CatalogConfig(), [RECIPE])
    table = table_of(workbook(A=[["GTIN", "Net weight"], [RUMP, 12.125]]), "a.xlsx")
    assert (
        not shelf.open(shelf.keep(table, {}))
        .look_up("case", {"(01)": RUMP, "net_weight": "12.125"})
        .differences
    )
    with pytest.raises(UserError, match="thousands or decimals"):
        index_of(workbook(A=[["GTIN", "Net weight"], [RUMP, "12.125"]]), name="a.xlsx")


def test_a_doubtful_workbook_is_refused():
    twins = workbook(Old=ROWS, New=ROWS)
    assert table_of(twins, "a.xlsx", table="New").columns == CLEAN
    for data, words in (
        (twins, "name the sheet to use, one of Old, New"),
        (twins[:500], "not a whole XLSX"),
        (workbook(A=[["sscc"], [340123451234567895]]), "row 2, sscc: .* rounded"),
    ):
        with pytest.raises(UserError, match=words):
            index_of(data, name="a.xlsx")


def test_a_database_gives_the_same_table(tmp_path):
    def read(**options):
        return read_table(CatalogConfig(source="sqlite:///erp.db", **options), tmp_path, ())

    with pytest.raises(UserError, match="does not exist"):
        read()
    with closing(sqlite3.connect(tmp_path / "erp.db", isolation_level=None)) as erp:
        erp.execute('CREATE TABLE "my items" (GTIN, "Product Code", Description, Customer)')
        erp.executemany('INSERT INTO "my items" VALUES (?, ?, ?, ?)', ROWS[1:])
        assert read().columns == CLEAN
        erp.execute("CREATE TABLE staff (name)")
    assert read(table="my items").columns == CLEAN
    with pytest.raises(UserError, match=r"Name the table.*my items, staff"):
        read()
    with pytest.raises(UserError, match="no such table"):
        read(table="staff; SELECT 1")


@pytest.mark.parametrize(
    "url",
    [
        "nosuch://erp:secret@localhost/erp",
        "nosuch://erp:top@secret@localhost/erp",
        "nosuch://erp:secret/erp",
        "postgresql:/erp:secret@localhost/erp",
    ],
)
def test_a_password_is_never_repeated(tmp_path, url):
    config = CatalogConfig(source=url)
    with pytest.raises(UserError) as refusal:
        read_table(config, tmp_path, ())
    assert "secret" not in f"{refusal.value} {config!r}"


QUICK = settings(max_examples=60, derandomize=True, deadline=None)
CELLS = st.text('ab ,;|\t"\n华1', max_size=6).map(str.strip).filter(bool)


@QUICK
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, unique=True), st.sampled_from(",;\t|"))
def test_any_cells_come_back(rows, delimiter):
    table = table_of(saved([["batch", "description"], *rows], delimiter=delimiter))
    assert list(zip(*table.columns.values(), strict=True)) == rows


@QUICK
@given(st.text("0123456789,;\"\n\r.E+='-x", max_size=30))
def test_any_text_is_a_catalog_or_a_message(text):
    try:
        index = index_of(f"gtin,net_weight\n{text}")
    except UserError as error:
        assert "products.csv" in str(error)
    else:
        assert inspect(index).match is None or index.table.columns["gtin"][0] == ""


def test_excels_unicode_text_is_named_and_read():
    saved = PRODUCTS.encode("utf-16")
    with pytest.raises(UserError, match="Name utf-16"):
        table_of(saved)
    assert table_of(saved, encoding="utf-16").columns == CLEAN


@pytest.mark.parametrize(
    ("part", "end", "surplus", "cause"),
    [
        ("sheet1.xml", b"</row>", b"<c/>" * 17_000, "columns"),
        ("sheet1.xml", b"</sheetData>", b'<row r="2000000000"><c><v>1</v></c></row>', "rows"),
        ("styles.xml", b"</cellXfs>", b"<xf/>" * 140_000, "styles"),
        ("sheet1.xml", b"</sheetData>", b"<row/>" * 1_048_576, "rows"),
        ("sheet1.xml", b"</t>", b"x" * 2_000_000, "characters in a cell"),
    ],
    ids=["cells", "row number", "styles", "empty rows", "long cell"],
)
def test_a_small_workbook_that_would_swell_is_refused(part, end, surplus, cause):
    book, sound, swollen = Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["GTIN"])
    book.save(sound)
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(swollen, "w") as target:
        for name in source.namelist():
            added = surplus * name.endswith(part)
            target.writestr(name, source.read(name).replace(end, added + end, 1))
    with pytest.raises(UserError, match=f"more {cause} than Excel allows"):
        table_of(swollen.getvalue(), "products.xlsx")
