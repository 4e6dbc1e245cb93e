"""Reading and writing through an S3-compatible server on loopback."""

import os

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

import thresher
from benchmarks import local_s3
from benchmarks.model import BUCKET

ROWS = "SELECT i, hash(i) AS noise, 'row ' || i AS text FROM range(200000) r(i)"


@pytest.fixture(scope="module")
def server():
    with local_s3.running() as running:
        yield running


def keys_below(server, folder):
    listed = server.file_system().get_file_info(pyarrow.fs.FileSelector(f"{BUCKET}/{folder}", recursive=True))
    return sorted(info.path.removeprefix(f"{BUCKET}/{folder}/") for info in listed if info.is_file)


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.json.zst", "t.arrow"])
def test_round_trip(con, server, name):
    con.execute(f"COPY ({ROWS}) TO 's3://{BUCKET}/trip/{name}'")
    summary = "SELECT count(*), sum(i), max(text) FROM {}"
    actual = con.sql(summary.format(f"'s3://{BUCKET}/trip/{name}'")).fetchall()
    assert actual == con.sql(summary.format(f"({ROWS})")).fetchall()


@pytest.mark.parametrize(
    "layout", [{"row_group_size": 5000}, {"write_page_index": True, "max_rows_per_page": 2000}]
)
def test_a_selective_query_fetches_little(con, server, layout):
    table = con.sql(ROWS).to_arrow()
    files = server.file_system()
    pq.write_table(table, f"{BUCKET}/sorted.parquet", filesystem=files, use_dictionary=False, **layout)
    server.take_requests()
    selected = con.sql(f"FROM 's3://{BUCKET}/sorted.parquet' WHERE i BETWEEN 150000 AND 151000").to_arrow()
    requests = server.take_requests()
    assert selected.equals(table.slice(150_000, 1001))
    assert (
        sum(request.size for request in requests) < files.get_file_info(f"{BUCKET}/sorted.parquet").size / 10
    )
    assert len(requests) < 20


def test_only_the_needed_fields_of_a_struct_are_fetched(con, server):
    sql = "SELECT {'small': i % 2, 'large': md5(i::VARCHAR)} AS s FROM range(100000) r(i)"
    con.execute(f"COPY ({sql}) TO 's3://{BUCKET}/struct.parquet'")
    server.take_requests()
    view = f"(SELECT s AS t FROM 's3://{BUCKET}/struct.parquet')"
    assert con.sql(f"SELECT sum(t.small) FROM {view}").fetchall() == [(50_000,)]
    assert sum(request.size for request in server.take_requests()) < 200_000


def test_more_requests_are_in_flight_than_there_are_threads(con, server):
    con.execute(f"COPY ({ROWS}) TO 's3://{BUCKET}/groups.parquet' (ROW_GROUP_SIZE 10000)")
    server.take_requests(delay=0.2)
    assert con.sql(f"SELECT count(i), count(noise) FROM 's3://{BUCKET}/groups.parquet'").fetchall() == [
        (200_000,) * 2
    ]
    requests = server.take_requests()
    assert max(sum(other.start <= each.start < other.end for other in requests) for each in requests) >= 8
    # The two columns of a row group are one request.
    assert len(requests) < 30


def test_long_listings_and_pruned_partitions(con, server):
    files = server.file_system()
    # A listing has 1,000 keys a page, and the server takes most of a minute to store so many.
    count = 1003 if os.environ.get("THRESHER_TEST_FULL") else 13
    for number in range(count):
        with files.open_output_stream(f"{BUCKET}/many/part={min(number, 1)}/{number:04}.csv") as file:
            file.write(f"n\n{number}\n".encode())
    source = f"read_csv('s3://{BUCKET}/many/*/*.csv', filename = true)"
    assert con.sql(f"SELECT n, part FROM {source} WHERE filename LIKE '%{count - 1}.csv'").fetchall() == [
        (count - 1, 1)
    ]
    server.take_requests()
    assert con.sql(f"SELECT n FROM 's3://{BUCKET}/many' WHERE part = 0").fetchall() == [(0,)]
    assert not [request for request in server.take_requests() if "part%3D1" in request.path]


def test_partitioned_writes(con, server):
    copy = f"COPY (SELECT i AS k, 1 AS v FROM range({{}}) r(i)) TO 's3://{BUCKET}/out' (PARTITION_BY k{{}})"
    con.execute(copy.format(3, ""))
    with pytest.raises(thresher.Error, match="not empty"):
        con.execute(copy.format(2, ""))
    con.execute(copy.format(2, ", OVERWRITE"))
    assert keys_below(server, "out") == ["k=0/data_0.csv", "k=1/data_0.csv"]


def test_a_failed_write_leaves_the_object(con, server):
    path = f"'s3://{BUCKET}/kept.csv'"
    con.execute(f"COPY (SELECT 1 AS n) TO {path}")
    failing = "SELECT CASE WHEN i = 2500000 THEN error('late') ELSE i END FROM range(2600000) r(i)"
    with pytest.raises(thresher.Error, match="late"):
        con.execute(f"COPY ({failing}) TO {path}")
    assert con.sql(f"FROM {path}").fetchall() == [(1,)]


def test_requests_are_retried_and_errors_keep_secrets(con, server):
    pq.write_table(pa.table({"n": [1]}), f"{BUCKET}/one.parquet", filesystem=server.file_system())
    sql = f"FROM 's3://{BUCKET}/one.parquet'"
    server.take_requests(failures=3)
    assert con.sql(sql).fetchall() == [(1,)]
    texts = [str(con.sql(f"EXPLAIN ANALYZE {sql}").fetchall())]

    secret = os.environ["AWS_SECRET_ACCESS_KEY"]
    for failures, bad in [
        (0, f"{BUCKET}/absent.csv"),
        (99, f"{BUCKET}/*.csv"),
        (0, f"me:{secret}@{BUCKET}/a.csv"),
    ]:
        server.take_requests(failures=failures)
        with pytest.raises(thresher.Error, match=r"(?i)s3") as error:
            con.sql(f"FROM 's3://{bad}'").fetchall()
        texts.append(str(error.value))
    assert not [text for text in texts if secret in text or local_s3.ACCESS_KEY in text]


@pytest.mark.parametrize("nodes", [0, 3])
def test_a_database_file_is_attached_read_only(con, server, tmp_path, nodes):
    path = tmp_path / "shop.thresher"
    query = "SELECT count(*), sum(noise), max(text) FROM shop.t WHERE i % 3 = 0"
    with thresher.connect(path) as writer:
        writer.execute(f"SET debug_row_group_size = 30000; CREATE TABLE t AS {ROWS}")
        writer.execute("DELETE FROM t WHERE i = 3; UPDATE t SET text = 'z' WHERE i = 90000")
        expected = writer.execute(query).fetchall()
    with server.file_system().open_output_stream(f"{BUCKET}/shop.thresher") as upload:
        upload.write(path.read_bytes())
    con.execute(f"ATTACH 's3://{BUCKET}/shop.thresher'; SET debug_cluster_nodes = {nodes}")
    assert con.execute(query).fetchall() == expected
    assert con.execute("SELECT text FROM shop.t WHERE i = 90000").fetchall() == [("z",)]
    assert con.execute("PRAGMA integrity_check(shop)").fetchall() == [("ok",)]
    with pytest.raises(thresher.Error, match="read-only"):
        con.execute("DELETE FROM shop.t")
    with pytest.raises(thresher.Error, match="cannot be created"):
        thresher.connect(f"s3://{BUCKET}/missing.thresher")
