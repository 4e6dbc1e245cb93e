"""Parquet and Arrow files of other writers, against pyarrow's reading of them."""

import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import thresher

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
FILES = sorted([*DATA.glob("parquet/*.parquet"), *DATA.glob("arrow/*.arrow_file")])


def pyarrow_table(file):
    if file.suffix == ".parquet":
        return pq.read_table(file, coerce_int96_timestamp_unit="us")
    return pa.ipc.open_file(file).read_all()


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_values_with_and_without_filters(con, file):
    con.register("expected", pyarrow_table(file))
    con.execute(f"CREATE VIEW actual AS FROM '{file}'")

    def texts(table, condition):
        return con.sql(f"SELECT COLUMNS(*)::VARCHAR FROM {table} WHERE {condition}").fetchall()

    assert texts("actual", "true") == texts("expected", "true")
    columns = con.sql("DESCRIBE actual").fetchall()
    for place in random.Random(1).sample(range(len(columns)), min(len(columns), 8)):
        column, kind = f"#{place + 1}", columns[place][1]
        conditions = [f"{column} IS NULL", f"{column} IS NOT NULL"]
        if not any(mark in kind for mark in ["[", "STRUCT", "MAP", "UNION", "NULL"]):
            middle = (
                f"SELECT DISTINCT {column}::VARCHAR FROM expected WHERE {conditions[1]} ORDER BY 1 LIMIT 3"
            )
            for (value,) in con.sql(middle).fetchall()[-1:]:
                literal = "'" + value.replace("'", "''") + "'"
                conditions += [f"{column} {operator} {literal}" for operator in ["=", "<", ">="]]
        for condition in conditions:
            assert texts("actual", condition) == texts("expected", condition), condition


@pytest.mark.parametrize("kind", ["arrow", "arrows", "parquet"])
def test_damaged_files_raise_or_read(tmp_path, kind):
    path = tmp_path / f"t.{kind}"
    rng = random.Random(3)
    with thresher.connect(threads=2, memory_limit="200MB") as con:
        con.execute(f"COPY (SELECT i, [i::VARCHAR] AS l, {{'a': i}} AS s FROM range(50) r(i)) TO '{path}'")
        whole = path.read_bytes()
        messages = []
        for _ in range(300):
            damaged = bytearray(whole[: rng.choice([len(whole)] * 9 + [rng.randrange(len(whole))])])
            for _ in range(2):
                damaged[rng.randrange(len(damaged))] = rng.choice([0, 127, 255, rng.randrange(256)])
            path.write_bytes(damaged)
            try:
                con.sql(f"FROM '{path}'").to_arrow()
            except thresher.Error as error:
                messages.append(str(error))
    assert len(messages) > 30
    assert [message for message in messages if path.name not in message] == []
