import csv
import io
import json
import subprocess
import sys
from pathlib import Path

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


def test_markdown_is_aligned_and_keeps_values_text(shell):
    sql = "SELECT 'a|b\n<i>*' AS first_name, 12 AS n UNION ALL SELECT '日本', NULL"
    assert shell("--format", "markdown", "-c", sql).stdout.splitlines() == [
        r"| first_name    |    n |",
        r"|---------------|-----:|",
        r"| a\|b\\n\<i>\* |   12 |",
        r"| 日本          | NULL |",
    ]


def test_a_script_mixes_commands_and_statements(shell, tmp_path):
    inner = tmp_path / "the view.sql"
    inner.write_text(".mode csv\r\nCREATE VIEW big AS FROM t WHERE n > 1;\r\n")
    script = f"""CREATE TABLE t (n INTEGER NOT NULL, "order" VARCHAR DEFAULT 'x');
.read '{inner}'
-- A comment.
.tables
.schema t
.timer on
SELECT 1 +
.5 AS a, 'text
.tables' AS b;
.quit
SELECT 2;
"""
    run = shell(stdin=script)
    definition = "CREATE TABLE t (\n  n INTEGER NOT NULL,\n  \"order\" VARCHAR DEFAULT 'x'\n);\n"
    assert run.stdout == f'big\nt\n{definition}a,b\n1.5,"text\n.tables"\n'
    assert (run.returncode, run.stderr.count("Time: ")) == (0, 1)
    assert all(f"\n.{name}" in shell("-c", ".help").stdout for name in ["schema", "timer", "mode", "read"])


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (".tabels", ".tables"),
        (".timer maybe", ".timer on|off"),
        (".mode xml", "markdown"),
        (".schema absent", "absent"),
        (".read", ".read FILE"),
        (".read script.sql", "more than 32 deep"),
        (".timer off\n\n.mode csv\nSELECT nope;", "LINE 4: SELECT nope"),
    ],
)
def test_a_mistake_in_a_script_is_named(shell, tmp_path, monkeypatch, script, words):
    monkeypatch.chdir(tmp_path)
    Path("script.sql").write_text(script)
    run = shell("-f", "script.sql")
    assert run.returncode == 1 and words in run.stderr


@pytest.mark.parametrize("mode", ["table", "csv"])
def test_a_closed_pipe_ends_it_quietly(mode):
    command = [
        Path(sys.executable).with_name("thresher"),
        "--format",
        mode,
        "-c",
        "FROM range(1000000000000)",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_a_pipe_is_read_in_stages_too(shell):
    sql = "SET debug_cluster_nodes = 2; SELECT sum(b) AS n FROM '/dev/stdin' WHERE a > 1"
    assert (
        shell("--format", "json", "-c", sql, stdin="a,b\n1,10\n2,20\n3,30\n").stdout.strip() == '[{"n":50}]'
    )


def test_output_goes_to_files_and_back(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = """
.once one.csv
SELECT 1 AS a;
SELECT 2 AS b;
.output rest.txt
.mode line
SELECT 3 AS c, NULL AS long FROM range(2);
.output
SELECT 4 AS d;
"""
    assert shell("-csv", stdin=script).stdout == "b\n2\nd = 4\n"
    assert Path("one.csv").read_text() == "a\n1\n"
    assert Path("rest.txt").read_text() == "   c = 3\nlong = NULL\n\n   c = 3\nlong = NULL\n"


def test_open_changes_the_database(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = ".open a.thresher\nCREATE TABLE t (k INT PRIMARY KEY, g AS (k + 1));\n.open\nSHOW TABLES;"
    assert shell("-json", stdin=script).stdout == "[]\n"
    run = shell("-readonly", "a.thresher", "-c", ".schema", "-c", "INSERT INTO t VALUES (1)")
    assert "PRIMARY KEY(k)" in run.stdout and "g INTEGER AS (" in run.stdout and "read-only" in run.stderr
    for command in [".open b.thresher", ".open", ".output b", ".once b"]:
        assert "enable_external_access" in shell("--no-external-access", "-c", command).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.thresher"]
