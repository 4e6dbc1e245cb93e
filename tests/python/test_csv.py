"""CSV files as people save them, against the clean file's rows and Python's csv module."""

import csv
import datetime
import gzip
import os
import random
import threading

import pyarrow as pa
import pytest

import thresher

CLEAN = 'id,name,price,day\n1,Zoë,1.5,2024-01-31\n2,"Lee, A",1234.25,2024-02-01\n3,,,\n'
ROWS = [
    (1, "Zoë", 1.5, datetime.date(2024, 1, 31)),
    (2, "Lee, A", 1234.25, datetime.date(2024, 2, 1)),
    (3, None, None, None),
]
EUROPEAN = "id;name;price;day\n1;Zoë;1,5;31.01.2024\n2;Lee, A;1.234,25;01.02.2024\n3;;;\n"
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "no last line break": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n  \n2") + "\n\n",
    "cleared rows": CLEAN + ",,,\n,,,\n",
    "title": "Sales report\nMade on 2024-03-01, by Lee\n\n" + CLEAN,
    "title in cells": "Sales,,,\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "European": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "pipes": EUROPEAN.replace(";", "|"),
    "padded": CLEAN.replace(",", ", ").replace(",  A", ", A").replace("\n", " \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "all quoted": "".join('"' + '","'.join(row) + '"\n' for row in csv.reader(CLEAN.splitlines())),
    "single quotes": CLEAN.replace('"', "'"),
    "thousands": CLEAN.replace("1234.25", '"1,234.25"'),
    "no-break spaces": EUROPEAN.replace("1.234,25", "1\u00a0234,25"),
    "month first": CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024"),
    "month names": CLEAN.replace("2024-01-31", "31-Jan-24").replace("2024-02-01", "01-Feb-24"),
}
#: Past the sample, and over two morsels.
MANY = 500_000


@pytest.fixture
def read(con, tmp_path):
    def run(text, options="", select="SELECT * FROM {}", name="a.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return con.sql(select.format(f"read_csv('{tmp_path / name}'{options and ', ' + options})"))

    return run


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(read, way):
    result = read(SAVED[way]).to_arrow()
    assert result.column_names == ["id", "name", "price", "day"]
    assert [tuple(row.values()) for row in result.to_pylist()] == ROWS


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12"], "VARCHAR"),
        (["+4420", "12"], "VARCHAR"),
        (["12345678901234567890", "1"], "VARCHAR"),
        (["9007199254740993", "1.5"], "VARCHAR"),
        (["9223372036854775807", "-9223372036854775808"], "BIGINT"),
        (["1", "-2.5e-3", "NaN", "0.12345678901234567"], "DOUBLE"),
        (['"1,2"', '"3,4"'], "VARCHAR"),
        (["TRUE", "false"], "BOOLEAN"),
        (["2024-02-29", "2023-02-29"], "VARCHAR"),
        (["2024-01-01", "2024-01-01 10:00"], "TIMESTAMP"),
        (["2024-01-01T10:00:00.123456789"], "TIMESTAMP_NS"),
        (["2024-01-01T10:00:00Z"], "TIMESTAMP WITH TIME ZONE"),
        (["1/31/2024 2:05 PM"], "TIMESTAMP"),
        (["10:00:01", "9:05"], "TIME"),
    ],
)
def test_types(read, cells, expected):
    text = "x\n" + "\n".join(cells)
    assert read(text, select="DESCRIBE FROM {}").fetchall()[0][1] == expected
    if expected == "VARCHAR":
        assert read(text).fetchall() == [(cell.strip('"'),) for cell in cells]


@pytest.mark.parametrize("seed", range(40))
def test_valid_files_read_as_the_csv_module_wrote_them(con, tmp_path, seed):
    rng = random.Random(seed)
    pieces = ["a", "é", ",", '"', "\n", "\r\n", " ", ";", "|", "\t", "'", "\\", "long enough to be apart"]
    width = rng.randint(1, 5)
    rows = [
        ["x" + "".join(rng.choices(pieces, k=rng.randint(0, 6))) for _ in range(width)]
        for _ in range(rng.choice([1, 5, 300]))
    ]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(file, quoting=quoting).writerows([[f"c{i}" for i in range(width)], *rows])
    assert con.sql(f"FROM '{tmp_path}/a.csv'").fetchall() == [tuple(row) for row in rows]


@pytest.mark.parametrize("cell", ['"a line\nand, ""another"""', '"\n1,\n"', '"' + "1,2\n" * 3 + '"'])
def test_line_breaks_in_quotes_across_morsels(read, cell):
    text = "n,s\n" + "".join(f"{n},{cell}\n" for n in range(MANY))
    value = cell[1:-1].replace('""', '"')
    summary = read(text, select="SELECT count(*), sum(n), min(s), max(s) FROM {}").fetchall()
    assert summary == [(MANY, MANY * (MANY - 1) // 2, value, value)]


def test_a_cell_larger_than_a_morsel(read):
    cell = "1,2\n" * 2_500_000
    assert read(f'a,b\n1,"{cell}"\n2,x\n', select="SELECT a, length(b) FROM {}").fetchall() == [
        (1, len(cell)),
        (2, 1),
    ]


@pytest.mark.parametrize(("last", "value"), [("2.5", 2.5), ('"x,y"', "x,y"), ("007", "007")])
def test_a_surprise_on_the_last_line(con, read, tmp_path, last, value):
    text = "n,v\n" + "".join(f"{n},1\n" for n in range(MANY)) + f"{MANY},{last}"
    assert read(text, select="SELECT arg_max(v, n) FROM {}").fetchall() == [(value,)]
    streamed = con.sql(f"FROM '{tmp_path}/a.csv'").to_arrow()
    assert (streamed.num_rows, streamed["v"][-1].as_py()) == (MANY + 1, value)
    con.execute(
        f"CREATE TABLE t AS FROM '{tmp_path}/a.csv'; COPY '{tmp_path}/a.csv' TO '{tmp_path}/a.parquet'"
    )
    for table in ["t", f"'{tmp_path}/a.parquet'"]:
        assert con.sql(f"SELECT v FROM {table} WHERE n = {MANY}").fetchall() == [(value,)]


def test_numbers_of_every_length(con, read, tmp_path):
    rng = random.Random(1)
    numbers = [rng.choice([1, -1]) * rng.randrange(10 ** rng.randint(1, 14)) for _ in range(3000)]
    rows = [(str(n), f"{n / 10:.1f}", f"{n / 10**6:.6f}") for n in numbers]
    text = "a,b,c\n" + "".join(",".join(row) + "\n" for row in rows)
    assert read(text).fetchall() == [(int(a), float(b), float(c)) for a, b, c in rows]
    exact = f"read_csv('{tmp_path}/a.csv', types = ['BIGINT', 'DECIMAL(18, 1)', 'DECIMAL(18, 6)'])"
    con.execute(f"COPY (FROM {exact}) TO '{tmp_path}/b.csv'")
    assert (tmp_path / "b.csv").read_text() == text


def test_a_column_that_is_empty_at_first(read):
    text = "n,v,\n" + "1,,\n" * MANY + "2,9,x\n3,10,\n"
    assert read(text, select="SELECT max(v), max(column2) FROM {}").fetchall() == [(10, "x")]


def test_ambiguous_dates_and_numbers_ask(read):
    with pytest.raises(thresher.Error, match=r'line 2 .*"day".*01/02/2024.*dateformat'):
        read("n,day\n1,01/02/2024\n").fetchall()
    assert read("day\n01/02/2024\n", "dateformat = '%m/%d/%Y'").fetchall() == [(datetime.date(2024, 1, 2),)]
    late = "day\n" + "01/02/2024\n" * MANY + "01/13/2024\n"
    assert read(late, select="SELECT min(day) FROM {}").fetchall() == [(datetime.date(2024, 1, 2),)]
    with pytest.raises(thresher.Error, match="decimal_separator"):
        read("a;b\nx;1,234\n").fetchall()
    assert read("a;b\nx;1,234\n", "thousands = ','").fetchall() == [("x", 1234)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1|2\n3|4\n", "delim = '|', names = ['a', 'b']"),
        ("a::b\n1::2\n", "sep := '::'"),
        ("a,b\n1,2\n", "header = false, all_varchar = true"),
        ("x\ny\na,b\n1,2\n", "skip = 2"),
        ("a,b\n# note, more\n1,2\n", "comment = '#'"),
        ("a,b\nNA,-\n1,2\n", "nullstr = ['NA', '-']"),
        ('a,b\n"",\n', "allow_quoted_nulls = false"),
        ("a,b\n1,2\n3\n", "null_padding = true"),
        ('a,b\n"x\\"y",2\n', "escape = '\\'"),
        ("a,b\n1.257,007\n", "types = {'a': 'DECIMAL(9,2)', 'b': 'SMALLINT'}"),
        ('1,"[1, 2]",1 day\n', "columns = {'a': 'UTINYINT', 'b': 'INTEGER[]', 'c': 'INTERVAL'}"),
        ("t\n20240131 1405\n", "timestampformat = '%Y%m%d %H%M'"),
        ('a,b\n"1,5",2\n', "decimal_separator = ','"),
        ("a,a,,First Name\n1,2,3,4\n", "header = true"),
        ("a\n1\n\n2\n", ""),
    ],
)
def test_options_do_what_duckdb_does(read, duck, tmp_path, text, options):
    actual = read(text, options)
    expected = duck.sql(f"FROM read_csv('{tmp_path}/a.csv'{options and ', ' + options})")
    assert (actual.columns, actual.fetchall()) == (expected.columns, expected.fetchall())


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "", "line 3 .* 3 cells and not 2"),
        ('a,b\n1,2\n3,"4\n', "", "line 3 .* quote is never closed"),
        ("a,b\r\n1,2\r\nx,4\r\n", "types = {'a': 'INTEGER'}", 'line 3 .*column "a", "x" is not .* INTEGER'),
        ("a\nb\ncafé\n".encode("latin-1"), "", "line 3 .* 0xE9 is not UTF-8.*encoding"),
        (CLEAN.encode("utf-16"), "", "encoding = 'utf-16'"),
        (gzip.compress(CLEAN.encode())[:-9], "", "a.csv.*truncated"),
        (b"PK\3\4rest", "", "workbook"),
        ("", "", "a.csv.*empty"),
        ('a\n"' + "x" * 600_000 + '"\n', "max_line_size = 1000", "line 2 .*max_line_size"),
        (CLEAN, "heder = true", 'no option named "heder".*header'),
        (CLEAN, "encoding = 'klingon'", "no encoding"),
    ],
    ids=range(11),
)
def test_errors_name_the_cause(read, text, options, message):
    with pytest.raises(thresher.Error, match=message):
        read(text, options).fetchall()


def test_compression_and_encodings(read):
    halves = CLEAN[:30].encode(), CLEAN[30:].encode()
    assert read(b"".join(map(gzip.compress, halves)), name="a.csv.gz").fetchall() == ROWS
    frames = b"".join(pa.compress(half, "zstd", asbytes=True) for half in halves)
    assert read(frames).fetchall() == ROWS
    assert read(b"\x53\x2a\x4d\x18\4\0\0\0note" + frames).fetchall() == ROWS
    for encoding in ["utf-16", "latin-1", "windows-1252"]:
        assert read(CLEAN.encode(encoding), f"encoding = '{encoding}'").fetchall() == ROWS


@pytest.mark.filterwarnings("ignore:ignore_errors skipped")
def test_ignore_errors_reports_what_it_skips(con, read):
    text = b"a,b\n1,x\n2\nthree,y\n4,\xff\n" + b"5,z\n" * 3 * MANY + b'6,"open\n7,w\n'
    totals = read(text, "types = {'a': 'INTEGER'}, ignore_errors = true", "SELECT count(*), sum(a) FROM {}")
    assert totals.fetchall() == [(3 * MANY + 2, 15 * MANY + 8)]
    rejected = con.sql("SELECT line, column_name FROM reject_errors").fetchall()
    assert rejected == [(3, None), (4, "a"), (5, None), (3 * MANY + 6, None)]


def test_sniff_csv(con, tmp_path):
    (tmp_path / "a.csv").write_text("Sales\n\n" + EUROPEAN)
    guesses = con.sql(f"FROM sniff_csv('{tmp_path}/a.csv')").to_arrow().to_pylist()[0]
    expected = {
        "Delimiter": ";",
        "SkipRows": 2,
        "HasHeader": True,
        "DateFormat": "%d.%m.%Y",
        "DecimalSeparator": ",",
    }
    assert expected.items() <= guesses.items()
    assert [column["type"] for column in guesses["Columns"]] == ["BIGINT", "VARCHAR", "DOUBLE", "DATE"]


def test_standard_input_is_spooled(shell):
    sql = """CREATE VIEW v AS FROM '/dev/stdin';
             SELECT max(n::VARCHAR) AS n FROM v; SELECT count(*) AS rows FROM v"""
    done = shell("--format", "csv", "-c", sql, stdin="n\n" + "1\n" * MANY + "x\n")
    assert done.stdout.split() == ["n", "x", "rows", str(MANY + 1)]


def test_a_named_pipe(con, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    writer = threading.Thread(target=(tmp_path / "pipe.csv").write_text, args=[CLEAN], daemon=True)
    writer.start()
    assert con.execute(f"FROM '{tmp_path}/pipe.csv'").fetchall() == ROWS


@pytest.mark.parametrize(
    "options",
    [
        "auto_type_candidates = ['BIGINT', 'DATE']",
        "auto_type_candidates = [DOUBLE, 'TIMESTAMP'], strict_mode = false",
        "types = {'n': SMALLINT}, compression = uncompressed",
    ],
)
def test_choices_of_types_agree_with_duckdb(con, duck, tmp_path, options):
    (tmp_path / "t.csv").write_text("n,x,day,flag\n1,1.50,2024-01-31,true\n")
    sql = f"SELECT typeof(COLUMNS(*)), COLUMNS(*) FROM read_csv('{tmp_path}/t.csv', {options})"
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()
