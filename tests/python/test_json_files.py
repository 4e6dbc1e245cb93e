"""JSON files, against Python's json module."""

import datetime
import gzip
import json

import pytest

import thresher

RECORDS = [
    {"id": 1, "name": 'Zoë "Z"\n😀', "tags": ["a", None], "at": {"x": 1.5, "path": [{"n": 1}]}, "ok": True},
    {"id": -2, "name": None, "tags": [], "at": {"x": 2.0, "path": None}, "ok": False},
    {"id": 3, "name": "", "tags": None, "at": None, "ok": None},
]
LAYOUTS = {
    "lines": lambda records: "".join(json.dumps(record) + "\n" for record in records),
    "Windows": lambda records: "\ufeff" + "\r\n\r\n".join(json.dumps(r, ensure_ascii=False) for r in records),
    "array": lambda records: json.dumps(records, separators=(",", ":")),
    "indented array": lambda records: json.dumps(records, indent=2),
    "indented values": lambda records: "\n".join(json.dumps(record, indent=0) for record in records),
    "no line breaks": lambda records: "".join(map(json.dumps, records)),
}


@pytest.fixture
def read(con, tmp_path):
    def run(text, options="", select="SELECT * FROM {}"):
        (tmp_path / "a.json").write_bytes(text.encode() if isinstance(text, str) else text)
        return con.sql(select.format(f"read_json('{tmp_path}/a.json'{options and ', ' + options})"))

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("repeats", [1, 20_000])
def test_layouts(read, layout, repeats):
    text = LAYOUTS[layout](RECORDS * repeats)
    assert read(text).to_arrow().to_pylist() == RECORDS * repeats
    filtered = read(text, select="SELECT count(*), max(t.at.path[1].n) FROM {} t WHERE id > 0")
    assert filtered.fetchall() == [(2 * repeats, 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1, 2.5, NaN", "DOUBLE"),
        ("1, 18446744073709551615", "HUGEINT"),
        ("0.5, 9007199254740993", "JSON"),
        ('1, "1"', "JSON"),
        ('"2024-01-31"', "DATE"),
        ('"2024-01-31", "soon"', "VARCHAR"),
        ('"007"', "VARCHAR"),
        ('{"a": 1}, {"b": [true], "A": 2}', "STRUCT(a BIGINT, b BOOLEAN[], A_1 BIGINT)"),
        ("[], null", "JSON[]"),
        (", ".join(f'{{"k{i}": {i}}}' for i in range(300)), "MAP(VARCHAR, BIGINT)"),
    ],
    ids=range(10),
)
def test_types(read, values, expected):
    assert read(f'{{"x": [{values}]}}', select="SELECT typeof(x[1]) FROM {}").fetchall() == [(expected,)]


def test_late_keys_and_wider_types_are_kept(con, read, tmp_path):
    text = (
        '{"n": 1, "s": {"a": 1}, "e": null}\n' * 300_000
        + '{"n": 0.5, "s": {"b": "x"}, "e": 7, "late": true}\n'
    )
    last = {"n": 0.5, "s": {"a": None, "b": "x"}, "e": 7, "late": True}
    assert read(text, select="FROM {} ORDER BY n LIMIT 1").to_arrow().to_pylist() == [last]
    assert con.sql(f"SELECT count(late) FROM '{tmp_path}/a.json'").fetchall() == [(1,)]
    assert con.sql(f"FROM '{tmp_path}/a.json'").to_arrow().slice(300_000).to_pylist() == [last]


@pytest.mark.filterwarnings("ignore:ignore_errors skipped")
def test_options(con, read):
    text = '{"a": "7", "b": {"c": 1}, "d": "31.01.2024"}\n'
    given = "columns = {'a': 'SMALLINT', 'd': 'DATE', 'z': 'VARCHAR[]'}, dateformat = '%d.%m.%Y'"
    assert read(text, given).fetchall() == [(7, datetime.date(2024, 1, 31), None)]
    assert read(text, "maximum_depth = 1", "SELECT b FROM {}").fetchall() == [('{"c": 1}',)]
    assert read('{"a": 1}', "records = false").fetchall() == [({"a": 1},)]
    whole = "records = false, columns = {'v': 'TINYINT[]'}"
    assert read("[1]\n[]", whole, "SELECT v FROM {}").fetchall() == [([1],), ([],)]
    assert read("[1, 2]\n[3]\n").fetchall() == [([1, 2],), ([3],)]
    assert read(gzip.compress(b"[1, 2]")).fetchall() == [(1,), (2,)]
    assert read('{"a": 1}\n{"a": \n{"a": 3}\noops\n', "ignore_errors = true").fetchall() == [(1,), (3,)]
    assert con.sql("SELECT line FROM reject_errors").fetchall() == [(2,), (4,)]
    assert read('[{"a": "x"}, {"a": 2}]', "columns = {'a': 'INTEGER'}, ignore_errors = true").fetchall() == [
        (2,)
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('{"a": 1}\n{"a": 2,}\n', "", "line 2 .*a key in double quotes"),
        ('{"a": 1}\n{"a": [1,\n{"a": 3}\n{"a": 4}\n', "", "line 2 .*the line ends"),
        ('{\n"a": 1,\n"b": x\n}\n', "", "line 3 .*a value"),
        ('{"a": 1}\n{"a": "cut', "", "line 2 .*the file ends"),
        ('[{"a": 1},\n{"a": 2}', "", "does not end with"),
        ('[{"a": 1} {"a": 2}]', "", "a comma"),
        ('{"a": 01}', "", "line 1"),
        ('{"a": 1, "a": 2}', "", '"a".*twice'),
        ('{"a": "\\ud800x"}', "", "surrogate"),
        (b'{"a": "\xe9"}', "", "not UTF-8"),
        ('{"a": 1}\n{"a": "x"}', "columns = {'a': 'INTEGER'}", 'line 2 .*column "a", "x" is not'),
        ('{"a": ' + "[" * 100_000, "", "nested more than"),
    ],
    ids=range(12),
)
def test_errors_name_the_cause(read, text, options, message):
    with pytest.raises(thresher.Error, match=message):
        read(text, options).fetchall()


@pytest.mark.parametrize("text", ['{"a": 1}\n[2]\n"b"', '[{"a": 1}, [2], "b"]'])
def test_values_are_read_unparsed(con, tmp_path, text):
    (tmp_path / "mixed.json").write_text(text)
    rows = con.execute(f"SELECT json, json ->> 'a' FROM read_json_objects('{tmp_path}/*.json')").fetchall()
    assert rows == [('{"a": 1}', "1"), ("[2]", None), ('"b"', None)]
