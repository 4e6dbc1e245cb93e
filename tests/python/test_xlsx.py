"""Workbooks by openpyxl, XlsxWriter and hand, and ours as those read them."""

import datetime as dt
import random
import re
import shutil
import subprocess
import zipfile
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import thresher as th

HEADER = ["id", "name", "price", "day", "moment", "clock", "open"]
ROWS = [
    (
        1,
        "Zoë <&> ",
        1.5,
        dt.date(2024, 2, 29),
        dt.datetime(2024, 1, 2, 3, 4, 5, 678000),
        dt.time(14, 5),
        True,
    ),
    (2, "007", 2.0, dt.date(1999, 12, 31), dt.datetime(1970, 1, 1), dt.time(0, 0, 1), False),
    (3, "two\nlines 😀", None, None, None, None, None),
]
TYPES = ["BIGINT", "VARCHAR", "DOUBLE", "DATE", "TIMESTAMP", "TIME", "BOOLEAN"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def save(path, rows, change=lambda sheet: None, **settings):
    book = openpyxl.Workbook(iso_dates=settings.pop("iso_dates", False))
    for name, value in settings.items():
        setattr(book, name, value)
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def save_with_xlsxwriter(path, **options):
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        codes = {
            dt.date: "d/m/yy",
            dt.datetime: '[$-409]yyyy"年"m hh:mm',
            dt.time: "h:mm AM/PM",
            float: '0.0 "days"',
        }
        formats = {kind: book.add_format({"num_format": code}) for kind, code in codes.items()}
        for number, row in enumerate([HEADER, *ROWS]):
            for column, value in enumerate(row):
                sheet.write(number, column, value, formats.get(type(value)))


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in parts.items():
            new.writestr(name, data)


def assert_is_the_table(frame):
    assert frame.schema == dict(zip(HEADER, TYPES, strict=True))
    assert frame.fetchall() == ROWS


@pytest.mark.parametrize("settings", [{}, {"epoch": CALENDAR_MAC_1904}, {"iso_dates": True}])
def test_openpyxl(path, settings):
    assert_is_the_table(th.sql(f"FROM '{save(path, [HEADER, *ROWS], **settings)}'"))


@pytest.mark.parametrize("options", [{}, {"constant_memory": True}, {"date_1904": True}, {"use_zip64": True}])
def test_xlsxwriter(path, options):
    save_with_xlsxwriter(path, **options)
    assert_is_the_table(th.read_xlsx(path))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_reads_ours_and_we_read_its(path, tmp_path):
    th.sql(f"COPY (FROM '{save(path, [HEADER, *ROWS])}') TO '{tmp_path}/ours.xlsx'")
    command = [
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
    ]
    subprocess.run(
        [*command, "xlsx", "--outdir", tmp_path / "saved", tmp_path / "ours.xlsx"], check=True, timeout=120
    )
    assert_is_the_table(th.read_xlsx(tmp_path / "saved" / "ours.xlsx"))


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("titles", [[], [["Sales"]], [[], ["Sales"], ["Exported", dt.date(2024, 1, 1)], []]])
def test_titles_gaps_and_margins_change_nothing(path, titles, indent):
    rows = [*titles, HEADER, ROWS[0], [], [" "], *ROWS[1:], [], [""]]
    save(path, [[None] * indent + list(row) for row in rows], lambda sheet: sheet.merge_cells("K1:M1"))
    assert_is_the_table(th.read_xlsx(path))


@pytest.mark.parametrize(
    ("rows", "options", "names", "expected"),
    [
        ([[1, "a"], [2, "b"]], {}, ["A", "B"], [(1, "a"), (2, "b")]),
        ([[1], [2, 3, 4]], {}, ["A", "B", "C"], [(1, None, None), (2, 3, 4)]),
        ([[None, "v"], ["a", "b"]], {}, ["A", "v"], [("a", "b")]),
        ([["x", "X"], [1, 2]], {}, ["x", "X_1"], [(1, 2)]),
        ([["shop", 2023, 2024], ["a", 5, 9]], {}, ["shop", "2023", "2024"], [("a", 5, 9)]),
        ([["x"], [1], ["N/A"], ["#DIV/0!"]], {}, ["x"], [(1,), (None,), (None,)]),
        (
            [["x"], [1], [0.1], ["b"], [dt.date(2020, 1, 2)]],
            {},
            ["x"],
            [("1",), ("0.1",), ("b",), ("2020-01-02",)],
        ),
        ([["x"], [dt.timedelta(hours=30)]], {}, ["x"], [(dt.timedelta(hours=30),)]),
        (
            [["x"], [dt.date(1900, 2, 28)], [dt.date(1900, 3, 1)]],
            {},
            ["x"],
            [(dt.date(1900, 2, 28),), (dt.date(1900, 3, 1),)],
        ),
        ([["a", "b"], [1, 2]], {"header": False}, ["A", "B"], [("a", "b"), ("1", "2")]),
        ([[5, 7], [1, 2]], {"header": True}, ["5", "7"], [(1, 2)]),
        ([["a", "b"], [1, 2], [3, 4], [5, 6]], {"range": "$B$1:b3"}, ["b"], [(2,), (4,)]),
        ([["a"], [1], [], [2]], {"skip_empty_rows": False}, ["a"], [(1,), (None,), (2,)]),
        ([["a"], [1], [], ["note"]], {"stop_at_empty": True}, ["a"], [(1,)]),
        ([["a"], [1]], {"all_varchar": True}, ["a"], [("1",)]),
        ([["a"], ["=1+1"], [2]], {"ignore_errors": True}, ["a"], [(None,), (2,)]),
    ],
)
def test_shapes(path, rows, options, names, expected):
    frame = th.read_xlsx(save(path, rows), **options)
    assert (frame.columns, frame.fetchall()) == (names, expected)


def test_the_names_of_polars(path):
    assert th.sql("SELECT 1 AS a, 'x' AS b").write_excel(path, "My sheet") == 1
    assert th.read_excel(path, sheet_name="My sheet").to_dicts() == [{"a": 1, "b": "x"}]
    assert th.read_excel(path, has_header=False).fetchall() == [("a", "b"), ("1", "x")]


def test_merged_cells(path):
    save(
        path,
        [["region", "n"], ["north", 1], [None, 2], ["south", 3]],
        lambda sheet: sheet.merge_cells("A2:A3"),
    )
    assert th.read_xlsx(path).to_pydict()["region"] == ["north", None, "south"]
    assert th.read_xlsx(path, fill_merged=True).to_pydict()["region"] == ["north", "north", "south"]


def test_sheets_formulas_and_rich_text(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("hidden").hide()
        sheet = book.add_worksheet("P&L")
        sheet.activate()
        sheet.write_row(0, 0, ["sum", "text", "rich"])
        sheet.write_formula(1, 0, "=1+2", None, 3)
        sheet.write_formula(1, 1, '="a"&"b"', None, "ab")
        sheet.write_rich_string(1, 2, "plain ", book.add_format({"bold": True}), "bold")
        sheet.write(1, 3, "\r_x0041_")
    assert th.read_xlsx(path).fetchall() == [(3, "ab", "plain bold", "\r_x0041_")]
    assert th.read_xlsx(path, sheet="p&l").columns == ["sum", "text", "rich", "D"]
    with pytest.raises(th.FileError, match="no sheet named 'x', only 'hidden', 'P&L'"):
        th.read_xlsx(path, sheet="x")


def test_what_would_be_a_wrong_answer_is_an_error(path):
    save(path, [["a", "b"], [1, "=A2"]])
    assert th.read_xlsx(path).select("a").fetchall() == [(1,)]
    with pytest.raises(th.InvalidInputError, match=r"B2 of .* never computed"):
        th.read_xlsx(path).fetchall()
    for label in ("Total", "Summe"):
        save(path, [["Sales"], ["shop", "n"], ["a", 1], ["b", 2], [label, 3]])
        with pytest.raises(th.FileError, match=r"row 5 has the totals.*range = '2:4'"):
            th.read_xlsx(path)
    assert th.read_xlsx(path, range="2:4").fetchall() == [("a", 1), ("b", 2)]
    save(path, [["shop", "weight"], [None, "kg"], ["a", 1], ["b", 2]])
    with pytest.raises(th.FileError, match="words where the others have values"):
        th.read_xlsx(path)
    assert th.read_xlsx(path, header=True).to_pydict()["weight"] == ["kg", "1", "2"]
    save(path, [["Exported on Monday"]], lambda sheet: sheet.parent.create_sheet("Data"))
    with pytest.raises(th.FileError, match="sheet = 'Data'"):
        th.read_xlsx(path)


DAYS = [dt.date(2024, 1 + i % 12, 13 + i) for i in range(12)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["9", "100"], 'numbers but is text, because the cell A2 has the text "9"'),
        ([9, "100"], 'numbers .* A3 has the text "100"'),
        (["9,876.25", "17,283.25"], "numbers .* A2 .* replace"),
        ([*range(20), "7", "pending"], 'numbers .* A23 has the text "pending"'),
        ([str(i) for i in range(3000)], "numbers .* A2"),
        ([f"{day:%d/%m/%Y}" for day in DAYS], 'dates .* A2 has the text "13/01/2024"'),
        ([*DAYS, "25.12.2024"], "dates .* A14"),
    ],
)
def test_values_typed_as_text_are_not_ordered_as_text(path, cells, message):
    save(path, [["v"], *([cell] for cell in cells)])
    texts = [str(cell) for cell in cells]
    assert th.read_xlsx(path).to_pydict() == {"v": texts}
    for query in ("SELECT max(v) FROM '{}'", "FROM '{}' ORDER BY v", "FROM '{}' WHERE v > '2024-06-01'"):
        with pytest.raises(th.Error, match=message):
            th.sql(query.format(path)).fetchall()
    assert th.sql(f"SELECT max(v::VARCHAR) FROM '{path}'").fetchall() == [(max(texts),)]
    assert th.sql(f"SELECT max(v) FROM read_xlsx('{path}', all_varchar = true)").fetchall() == [(max(texts),)]


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", 90210],
        ["2023", "2024"],
        [1, "one", "two"],
        [*DAYS, "2024-12-25"],
        ["1", *["word"] * 3000, "2"],
    ],
)
def test_text_that_orders_rightly_as_text(path, cells):
    save(path, [["v"], *([cell] for cell in cells)])
    assert th.sql(f"SELECT max(v) FROM '{path}'").fetchall() == [(max(map(str, cells)),)]


def test_our_own_text_stays_text_and_our_long_numbers_are_guarded(path):
    th.sql("FROM (VALUES ('9', 9), ('100', 12345678901234567)) t(code, n)").write_excel(path)
    assert th.sql(f"SELECT max(code) FROM '{path}'").fetchall() == [("9",)]
    with pytest.raises(th.Error, match="B3"):
        th.sql(f"SELECT max(n) FROM '{path}'").fetchall()
    assert th.sql(f"SELECT max(n::BIGINT) FROM '{path}'").fetchall() == [(12345678901234567,)]


def test_other_spellings_of_xml(path):
    sheet = """\ufeff<?xml version="1.0"?><!-- a > b --><x:worksheet xmlns:x="a>b"><x:sheetData>
        <x:row><x:c t = 'inlineStr' ><x:is><x:t>a&amp;&#233;&#x1F600;\r\n<![CDATA[<&>]]>></x:t>
        <x:rPh><x:t>sound</x:t></x:rPh></x:is></x:c ><x:c/><x:c><x:v> 1E3 </x:v></x:c></x:row>
        </x:sheetData></x:worksheet>"""
    rewrite(save(path, []), "xl/worksheets/sheet1.xml", lambda _: sheet.encode())
    assert th.read_xlsx(path).to_pydict() == {"A": ["a&é😀\n<&>>"], "C": [1000]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml[:-30], "damaged"),
        (lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml, "document type"),
        (lambda xml: xml.replace(b'r="2"', b'r="2000000"'), "too many"),
        (lambda xml: xml.replace(b'r="B2"', b'r="A2"'), "out of order"),
        (lambda xml: xml.replace(b"<v>1.5</v>", b"<v>x</v>"), "C2 does not hold a number"),
        (lambda xml: xml.replace(b't="n"><v>1.5', b't="s"><v>99'), "shared string"),
        (lambda xml: xml + b" " * 200_000_000, "expands to"),
        (lambda xml: b"<a>" * 1000 + xml, "nested"),
    ],
)
def test_bad_sheets(path, change, message):
    rewrite(save(path, [HEADER, *ROWS]), "xl/worksheets/sheet1.xml", change)
    with pytest.raises(th.FileError, match=f"book.xlsx.*{message}"):
        th.read_xlsx(path)


def test_damaged_bytes_give_an_error_or_the_table(path):
    whole = save(path, [HEADER, *ROWS]).read_bytes()
    chance = random.Random(1)
    for _ in range(200):
        place = chance.randrange(len(whole))
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :]
        )
        try:
            rows = th.read_xlsx(path).fetchall()
        except th.FileError as error:
            assert "book.xlsx" in str(error)
        else:
            assert rows == ROWS


def test_written_values_are_what_other_programs_read(path):
    texts = ["=1+1", "@x", " a ", "\x01\r\ufffe", "_x000D_", "", '<&">']
    con = th.connect()
    con.execute('CREATE TABLE texts AS SELECT unnest(?) AS "=name"', [texts])
    con.execute(f"COPY texts TO '{path}' (SHEET 'a<b')")
    assert con.read_xlsx(path, sheet="a<b").to_pydict() == {"=name": texts}
    assert {cell.data_type for (cell,) in openpyxl.load_workbook(path)["a<b"].rows} <= {"s", "inlineStr"}

    values = {
        "1.10": 1.1,
        "0.1::FLOAT": 0.1,
        "123456789012345": 123456789012345,
        "1234567890123456": "1234567890123456",
        "1.234567890123456789": str(Decimal("1.234567890123456789")),
        "'nan'::DOUBLE": "nan",
        "DATE '1899-01-01'": "1899-01-01",
        "DATE '2024-02-29'": dt.datetime(2024, 2, 29),
        "[1, 2]": "[1, 2]",
        "NULL": None,
        "true": True,
    }
    con.execute(f"COPY (SELECT {', '.join(values)}) TO '{path}' (HEADER false)")
    assert list(openpyxl.load_workbook(path).active.values) == [tuple(values.values())]


def test_round_trip_past_the_memory_limit(path):
    con = th.connect(memory_limit="40MB")
    rows = """SELECT nullif(i % 7, 0) AS n, if(i % 7 = 0, NULL, md5(i::VARCHAR)) AS text,
        if(i % 7 = 0, NULL, TIMESTAMP '2020-01-01' + to_milliseconds(i * 100003)) AS t
        FROM range(400000) r(i)"""
    con.execute(f"COPY ({rows}) TO '{path}'")
    digest = "SELECT count(*), sum(hash(n, text, t)) FROM ({})"
    assert con.sql(digest.format(f"FROM '{path}'")).fetchall() == con.sql(digest.format(rows)).fetchall()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("COPY (FROM range(1048576)) TO '{}'", "over 1048576 rows"),
        ("COPY (SELECT repeat('a', 32768) AS long) TO '{}'", '"long" has a text of over 32767'),
        ("COPY (SELECT 1) TO '{}' (SHEET 'a/b')", "1 to 31 characters"),
    ],
)
def test_limits_of_writing(path, statement, message):
    with pytest.raises(th.Error, match=re.escape(message)):
        th.sql(statement.format(path))
    assert not path.exists()
