import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

AWKWARD = """SELECT 'a,"b"' || '\n\\' AS "x,y", '' AS empty, NULL AS nothing, 1.50 AS price,
    'nan'::DOUBLE AS f, true AS flag, DATE '2024-01-02' AS day"""


def test_a_table_is_aligned(shell, tmp_path):
    path = tmp_path / "items.parquet"
    pq.write_table(pa.table({"name": ["日本", "b", None, "b"], "n": [100, 2, 3, 4]}), path)
    run = shell("--threads", "2", "-c", f"SELECT name, sum(n) FROM '{path}' GROUP BY 1 ORDER BY 2")
    assert run.stdout.splitlines() == [
        "┌──────┬────────┐",
        "│ name │ sum(n) │",
        "├──────┼────────┤",
        "│ NULL │      3 │",
        "│ b    │      6 │",
        "│ 日本 │    100 │",
        "└──────┴────────┘",
        "3 rows",
    ]


def test_csv_reads_back(shell):
    output = shell("--format", "csv", "-c", AWKWARD).stdout
    assert list(csv.reader(io.StringIO(output))) == [
        ["x,y", "empty", "nothing", "price", "f", "flag", "day"],
        ['a,"b"\n\\', "", "", "1.50", "nan", "true", "2024-01-02"],
    ]
    assert ',"",,' in output


def test_json_reads_back(shell):
    assert json.loads(shell("--format", "json", "-c", AWKWARD).stdout) == [
        {
            "x,y": 'a,"b"\n\\',
            "empty": "",
            "nothing": None,
            "price": 1.5,
            "f": "nan",
            "flag": True,
            "day": "2024-01-02",
        }
    ]
    assert json.loads(shell("--format", "json", "-c", "SELECT 1 LIMIT 0").stdout) == []
    assert json.loads(shell("--format", "json", "-c", "FROM range(5000)").stdout) == [
        {"range": i} for i in range(5000)
    ]


def test_commands_and_files_run_in_order(shell, tmp_path):
    script = tmp_path / "script.sql"
    script.write_bytes(
        "\ufeffINSERT INTO t VALUES (2);\r\n-- A comment\r\nSELECT sum(x) AS s FROM t;\r\n".encode()
    )
    run = shell(
        "--format", "csv", "-c", "CREATE TABLE t AS SELECT 1 AS x", "-f", script, "-c", "-- last\nFROM t"
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, "s\n3\nx\n1\n2\n", "")


def test_standard_input_is_read_without_other_sql(shell):
    run = shell("--format", "csv", "--timer", stdin="SELECT 1 AS x; SELECT 2 AS y")
    assert run.stdout == "x\n1\ny\n2\n"
    assert run.stderr.count("Time: ") == 2


def test_a_plan_is_printed_as_text(shell):
    output = shell("-c", "EXPLAIN ANALYZE SELECT count(*) FROM range(10) WHERE range % 2 = 0").stdout
    assert "Aggregate" in output and "\nOptimizer: " in output and "explain_value" not in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-c", "SELECT nope"], "Binder Error"),
        (["-c", "SELEC 1"], "Did you mean SELECT"),
        (["--format", "csv", "-c", "SELECT 'x'::INTEGER; SELECT 1"], "Conversion Error"),
        (["-c", "FROM 'absent.parquet'"], "absent.parquet"),
        (["-f", "absent.sql"], "absent.sql"),
        (["-f", "."], "directory"),
        (["--threads", "-1", "-c", "SELECT 1"], "threads"),
        (["--format", "xml", "-c", "SELECT 1"], "xml"),
    ],
)
def test_an_error_exits_with_1_and_prints_no_rows(shell, arguments, words):
    run = shell(*arguments)
    assert (run.returncode, run.stdout) == (1, "")
    assert words in run.stderr


def test_an_error_in_a_file_names_it_and_the_line(shell, tmp_path):
    script = tmp_path / "script.sql"
    script.write_text("CREATE TABLE t (x INTEGER);\n\nSELECT y FROM t;\n")
    errors = shell("-f", script).stderr
    assert str(script) in errors and "LINE 3: SELECT y" in errors
