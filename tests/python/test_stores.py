"""What every writable store must do, behind a proxy that misbehaves. The full run adds real servers."""

import itertools
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from mock_servers import set_environment

import thresher
from benchmarks import local_s3, store_proxy, store_servers
from benchmarks.model import BUCKET
from benchmarks.store_servers import AZURE_ACCOUNT, AZURE_KEY, azure_signature, send

SERVERS = ["moto", *(["minio", "azurite", "fake_gcs"] if os.environ.get("THRESHER_TEST_FULL") else [])]
ROWS = "SELECT i, hash(i) AS noise, 'row ' || i AS text FROM range(100000) r(i)"
#: Three parts of an upload, as CSV.
LARGE = "SELECT i, repeat('x', 1000) AS text FROM range(20000) r(i)"
#: Far more than an upload sends at once, so a part has been answered before the last row is computed.
LONG = "SELECT if(i < 1199999, repeat('x', 100), {last}) FROM range(1200000) r(i)"
FOLDERS = itertools.count()


@pytest.fixture(scope="module", params=SERVERS)
def server(request):
    with ExitStack() as stack:
        start = local_s3.running if request.param == "moto" else getattr(store_servers, request.param)
        try:
            started = stack.enter_context(start())
        except store_servers.MissingInstaller as missing:
            pytest.skip(str(missing))
        yield request.param, getattr(started, "url", started)


@dataclass
class Store:
    server: str
    direct_url: str
    proxy: store_proxy.Proxy
    folder: str

    @property
    def root(self):
        scheme = {"azurite": "az", "fake_gcs": "gs"}.get(self.server, "s3")
        return f"{scheme}://{BUCKET}/{self.folder}"

    def environment(self):
        account = f"AccountName={AZURE_ACCOUNT};AccountKey={AZURE_KEY}"
        return local_s3.Server(self.proxy.url).environment() | {
            "AZURE_STORAGE_CONNECTION_STRING": f"{account};BlobEndpoint={self.proxy.url}/{AZURE_ACCOUNT}",
            "STORAGE_EMULATOR_HOST": self.proxy.url,
        }

    def s3_client(self):
        import boto3

        keys = {"aws_access_key_id": local_s3.ACCESS_KEY, "aws_secret_access_key": local_s3.SECRET_KEY}
        return boto3.client("s3", local_s3.REGION, endpoint_url=self.direct_url, **keys)

    def put(self, name, text):
        """Stores an object without the engine or the proxy."""
        key, kind = f"{self.folder}/{name}", {"Content-Type": "text/plain"}
        if self.server == "azurite":
            url = f"{self.direct_url}/{AZURE_ACCOUNT}/{BUCKET}/{quote(key)}?{azure_signature()}"
            send("PUT", url, text.encode(), kind | {"x-ms-blob-type": "BlockBlob"})
        elif self.server == "fake_gcs":
            url = f"{self.direct_url}/upload/storage/v1/b/{BUCKET}/o?uploadType=media&name={quote(key, '')}"
            send("POST", url, text.encode(), kind)
        else:
            self.s3_client().put_object(Bucket=BUCKET, Key=key, Body=text.encode())


@pytest.fixture
def store(server, serve, monkeypatch):
    with store_proxy.running(server[1]) as proxy:
        store = Store(*server, proxy, f"folder{next(FOLDERS)}")
        set_environment(monkeypatch, **store.environment())
        yield store


def rows(con, sql):
    return con.execute(sql).fetchall()


def is_read(request):
    """Whether it reads part of an object, and is not the look-up that comes first."""
    return not request.headers.get("range", "bytes=-").startswith(("bytes=-", "bytes=0-0"))


def is_lake_commit(request):
    return request.method != "GET" and ".json" in request.path


@pytest.mark.parametrize("name", ["t.parquet", "t.csv.gz", "a b+c%20&é=(1)?#.json"])
def test_round_trip(con, store, name):
    con.execute(f"COPY ({ROWS}) TO '{store.root}/{name}'")
    summary = "SELECT count(*), sum(i), max(text) FROM {}"
    for path in [f"{store.root}/{name}", f"{store.root}/*", store.root]:
        assert rows(con, summary.format(f"'{path}'")) == rows(con, summary.format(f"({ROWS})"))


def test_a_large_object_is_sent_in_parts(con, store):
    con.execute(f"COPY ({LARGE}) TO '{store.root}/t.csv'")
    assert max(int(each.headers.get("content-length", 0)) for each in store.proxy.requests) <= 8 << 20
    assert rows(con, f"FROM '{store.root}/t.csv'") == rows(con, LARGE)


def test_objects_are_listed_and_read_whole(con, store):
    store.put("a.txt", "one")
    store.put("deep/b.txt", "two")
    names = [f"{store.root}/a.txt", f"{store.root}/deep/b.txt"]
    assert rows(con, f"FROM glob('{store.root}/**')") == [(name,) for name in names]
    assert rows(con, f"SELECT content FROM read_text({names})") == [("one",), ("two",)]


def test_missing_and_empty_objects(con, store):
    store.put("empty.csv", "")
    assert rows(con, f"FROM read_csv('{store.root}/empty.csv', columns = {{'n': 'INT'}})") == []
    with pytest.raises(thresher.Error, match=r"absent\.csv.*no such object"):
        con.execute(f"FROM '{store.root}/absent.csv'")
    with pytest.raises(thresher.Error, match="No files match"):
        con.execute(f"FROM '{store.root}/*.parquet'")


def test_partitions_are_written_replaced_and_pruned(con, store):
    copy = f"COPY (SELECT i AS k, 1 AS v FROM range({{}}) r(i)) TO '{store.root}' (PARTITION_BY k{{}})"
    con.execute(copy.format(3, ""))
    with pytest.raises(thresher.Error, match="not empty"):
        con.execute(copy.format(2, ""))
    con.execute(copy.format(2, ", OVERWRITE"))
    con.execute(copy.format(1, ", APPEND"))
    assert rows(con, f"SELECT k, count(*) FROM '{store.root}' GROUP BY k ORDER BY k") == [(0, 2), (1, 1)]


def test_a_large_partition_is_moved_in_parts(con, store):
    if store.server != "minio":
        pytest.skip("Only S3 copies in parts, and moto is too slow for this")
    large = "SELECT 1 AS k, i, repeat('x', 1000) AS text FROM range(140000) r(i)"
    con.execute(f"COPY ({large}) TO '{store.root}' (PARTITION_BY k)")
    assert sum("x-amz-copy-source-range" in each.headers for each in store.proxy.requests) == 2
    assert rows(con, f"SELECT count(*), sum(i) FROM '{store.root}'") == [(140_000, sum(range(140_000)))]


def test_a_listing_of_several_pages(con, store):
    if store.server == "moto":
        pytest.skip("moto takes most of a minute to store so many")
    count = 5003 if store.server == "azurite" else 1003
    client = store.s3_client() if store.server == "minio" else None
    for number in range(count):
        if client:
            client.put_object(Bucket=BUCKET, Key=f"{store.folder}/{number:04}.csv", Body=f"n\n{number}\n")
        else:
            store.put(f"{number:04}.csv", f"n\n{number}\n")
    source = f"read_csv('{store.root}/*.csv', filename = true)"
    assert rows(con, f"SELECT n FROM {source} WHERE filename LIKE '%{count - 1}.csv'") == [(count - 1,)]


def test_keys_with_two_slashes(con, store):
    if store.server == "minio":
        pytest.skip("MinIO refuses such keys")
    for number, name in enumerate(["a.csv", "/b.csv", "x//c.csv", "x///d.csv"]):
        store.put(name, f"n\n{number}\n")
    for path, expected in [
        ("", [0, 1, 2, 3]),
        ("/**/*.csv", [0, 1, 2, 3]),
        ("/x//*.csv", [2]),
        ("/x//c.csv", [2]),
    ]:
        assert rows(con, f"SELECT list(n ORDER BY n) FROM '{store.root}{path}'") == [(expected,)]


def test_an_empty_object_does_not_hide_a_folder(con, store):
    if store.server == "minio":
        pytest.skip("MinIO does not list the keys below an object")
    store.put("x", "")
    store.put("x/a.csv", "n\n1\n")
    for path in ["/x", "/x/", "/x/*.csv", "/**", ""]:
        assert rows(con, f"FROM '{store.root}{path}'") == [(1,)]


def test_folder_markers_give_no_partitions(con, store):
    markers = ["a=1/", "old=1/", "old=1/deep=2/"]
    for marker in markers:
        store.put(marker, "")
    store.put("k=1/a.csv", "v\n1\n")
    for source in [f"'{store.root}'", f"read_csv('{store.root}', union_by_name = true)"]:
        assert con.sql(f"FROM {source}").to_arrow().to_pylist() == [{"v": 1, "k": 1}]
    con.execute(f"COPY (SELECT 2 AS v, 3 AS j) TO '{store.root}' (PARTITION_BY j, OVERWRITE)")
    assert con.sql(f"FROM '{store.root}'").to_arrow().to_pylist() == [{"v": 2, "j": 3}]
    if store.root.startswith("s3"):
        left = store.s3_client().list_objects_v2(Bucket=BUCKET, Prefix=f"{store.folder}/")["Contents"]
        assert [each["Key"] for each in left] == [f"{store.folder}/j=3/data_0.csv"]


@pytest.mark.parametrize("nodes", [0, 2])
@pytest.mark.parametrize("path", ["t.csv", "*.csv"])
def test_an_object_that_is_replaced_during_a_query_is_an_error(con, store, path, nodes):
    def text(digit):
        return "n\n" + f"{digit}\n" * 2_000_000

    def replace_once(request):
        # The rows in the middle are read last, and on a cluster by a task.
        with lock:
            if is_read(request) and int(request.headers["range"].split("-")[1]) > 1_000_000 and not replaced:
                replaced.append(store.put("t.csv", text(2)))

    store.put("t.csv", text(1))
    lock, replaced, store.proxy.fault = threading.Lock(), [], replace_once
    con.execute(f"SET debug_cluster_nodes = {nodes}")
    with pytest.raises(thresher.Error, match=r"t\.csv.*changed"):
        rows(con, f"SELECT min(n), max(n) FROM '{store.root}/{path}'")
    assert rows(con, f"SELECT min(n), max(n) FROM '{store.root}/{path}'") == [(2, 2)]


def test_a_second_query_reuses_connections_and_footers(con, store):
    columns = ", ".join(f"hash(i, {number}) AS c{number}" for number in range(30))
    copy = f"COPY (SELECT {columns} FROM range({{}}) r(i)) TO '{store.root}/t.parquet' (ROW_GROUP_SIZE 100)"
    count = f"SELECT count(*) FROM '{store.root}/t.parquet'"
    con.execute(copy.format(5000))
    assert rows(con, count) == [(5000,)]
    first, store.proxy.requests = store.proxy.requests, []
    assert rows(con, count) == [(5000,)]
    [second] = store.proxy.requests
    assert second.headers["range"] == "bytes=0-0"
    # moto closes each connection.
    assert store.server == "moto" or second.connection in {each.connection for each in first}
    con.execute(copy.format(4000))
    assert rows(con, count) == [(4000,)]


def test_a_second_query_reuses_indexes(con, duck, store, tmp_path):
    if not store.root.startswith("s3"):
        pytest.skip("The cache is the same for every store")
    for factor, expected in [(2, 0), (1, 20)]:
        numbers = f"SELECT i % 5000 * {factor} AS n FROM range(100000) r(i)"
        options = "ROW_GROUP_SIZE 6144, DICTIONARY_SIZE_LIMIT 10000, BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.0001"
        duck.execute(f"COPY ({numbers}) TO '{tmp_path}/t.parquet' ({options})")
        store.s3_client().upload_file(f"{tmp_path}/t.parquet", BUCKET, f"{store.folder}/t.parquet")
        counts = []
        for _ in range(2):
            store.proxy.requests = []
            assert rows(con, f"SELECT count(*) FROM '{store.root}/t.parquet' WHERE n = 77") == [(expected,)]
            counts.append(sum(map(is_read, store.proxy.requests)))
        assert counts[1] <= counts[0] - 5


def test_a_second_query_does_not_wait_to_hear_that_a_file_is_unchanged(con, store):
    def answer_the_look_up_last(request):
        has_read.set() if is_read(request) else None
        return None if has_read.wait(5) else 403

    con.execute(f"COPY ({ROWS}) TO '{store.root}/t.parquet'")
    first = rows(con, sql := f"SELECT sum(i) FROM '{store.root}/t.parquet'")
    has_read, store.proxy.fault = threading.Event(), answer_the_look_up_last
    assert rows(con, sql) == first


def test_nothing_comes_of_a_remembered_file_that_has_changed(con, store):
    def see(values):
        seen.extend(values.to_pylist())
        return values

    seen, path = [], f"'{store.root}/t.csv'"
    con.register_function(thresher.udf(return_type=int)(see))
    store.proxy.delay = 0.05
    for text, sql, expected in [
        ("n\n1\n", f"FROM {path}", [(1,)]),
        ("n\n2\n", f"FROM {path}", [(2,)]),
        ("m\n3\n", f"SELECT m FROM {path}", [(3,)]),
        ("m\n4\n", f"SELECT see(m) FROM {path}", [(4,)]),
        ("m\n5\n", f"CREATE TABLE t AS FROM {path}; FROM t", [(5,)]),
    ]:
        store.put("t.csv", text)
        assert rows(con, sql) == expected
    assert seen == [4]
    store.put("t.csv", "k\n6\n")
    assert con.sql(f"FROM {path}").columns == ["k"]
    store.proxy.fault = lambda _request: 403
    with pytest.raises(thresher.Error, match="403"):
        rows(con, f"FROM {path}")


def test_the_scans_of_a_query_wait_for_the_network_together(con, store):
    def wait_for_the_others(request):
        if is_read(request):
            name = request.path.partition(".parquet")[0][-1]
            started[name].set()
            if not all(each.wait(5) for each in started.values()):
                return 403
        return None

    started = {name: threading.Event() for name in "abc"}
    for name in started:
        con.execute(f"COPY ({ROWS}) TO '{store.root}/{name}.parquet'")
    assert rows(con, f"SELECT count(*) FROM '{store.root}'") == [(300_000,)]
    store.proxy.fault = wait_for_the_others
    a, b, c = (f"'{store.root}/{name}.parquet'" for name in started)
    assert rows(con, f"SELECT count(*) FROM {a} JOIN {b} USING (i) JOIN {c} USING (i)") == [(100_000,)]


def test_the_scans_of_a_self_join_share_their_requests(con, store):
    path = f"'{store.root}/t.parquet'"
    con.execute(f"COPY ({ROWS}) TO {path}")
    assert rows(con, f"SELECT count(*) FROM {path}") == [(100_000,)]
    store.proxy.requests, store.proxy.delay = [], 0.2
    assert rows(con, f"SELECT count(*) FROM {path} a JOIN {path} b USING (noise)") == [(100_000,)]
    assert sum(map(is_read, store.proxy.requests)) == 1


def test_a_policy_may_allow_only_the_keys_below_a_folder(con, store):
    store.put("a.csv", "n\n1\n")
    store.proxy.fault = lambda request: 403 if request.path.partition("?")[0].endswith(store.folder) else None
    assert rows(con, f"FROM '{store.root}'") == [(1,)]


@pytest.mark.parametrize("fault", [503, 429, "reset", "truncate", "throttle"])
def test_passing_faults_are_overcome(con, store, fault):
    def fail_each_once(request):
        is_new = (key := (request.method, request.path, request.headers.get("range"))) not in seen
        seen.add(key)
        return fault if is_new and (fault != "truncate" or request.method == "GET") else None

    seen, store.proxy.fault = set(), fail_each_once
    con.execute(f"COPY ({ROWS}) TO '{store.root}/t.parquet' (ROW_GROUP_SIZE 30000)")
    con.execute(f"COPY ({LARGE}) TO '{store.root}/t.csv'")
    assert rows(con, f"FROM '{store.root}/*.parquet'") == rows(con, ROWS)


@pytest.mark.parametrize("cause", ["query", "part"])
def test_a_failed_upload_is_never_completed(con, store, cause):
    def refuse(request):
        is_part = int(request.headers.get("content-length", 0)) > 1 << 20
        parts.append(request) if is_part else None
        is_refused = request.method == "DELETE" or (cause == "part" and is_part and len(parts) == 1)
        return 403 if is_refused else None

    if store.server == "fake_gcs" and cause == "part":
        pytest.skip("fake-gcs-server has the parts sent past the proxy")
    store.put("t.csv", "n\n1\n")
    parts, store.proxy.fault = [], refuse
    failing = LONG.format(last="error('late')" if cause == "query" else "''")
    with pytest.raises(thresher.Error, match="late" if cause == "query" else r"t\.csv.*403"):
        con.execute(f"SET threads = 1; COPY ({failing}) TO '{store.root}/t.csv'")
    assert parts or store.server == "fake_gcs"
    assert rows(con, f"FROM '{store.root}/t.csv'") == [(1,)]


def test_a_failed_upload_is_aborted(con, store):
    if not store.root.startswith("s3"):
        pytest.skip("Only S3 lists its uploads")
    failing = LONG.format(last="error('late')")
    with pytest.raises(thresher.Error, match="late"):
        con.execute(f"SET threads = 1; COPY ({failing}) TO '{store.root}/t.csv'")
    assert any("partNumber" in each.path for each in store.proxy.requests)
    assert (
        not store.s3_client()
        .list_multipart_uploads(Bucket=BUCKET, Prefix=f"{store.folder}/t.csv")
        .get("Uploads")
    )


@pytest.mark.parametrize("step", ["look-up", "scan", "upload"])
def test_a_request_that_hangs_is_interrupted(con, store, step):
    def hang(request):
        is_late = is_read(request) and int(request.headers["range"].split("-")[1]) > 1_000_000
        if not {"look-up": True, "scan": is_late, "upload": request.method in ("PUT", "POST")}[step]:
            return None
        threading.Timer(0.1, con.interrupt).start()
        return "hang"

    store.put("t.csv", "n\n" + "1\n" * 2_000_000)
    store.proxy.fault = hang
    start = time.monotonic()
    with pytest.raises(thresher.errors.InterruptError):
        path = f"'{store.root}/t.csv'"
        rows(con, f"COPY ({LARGE}) TO {path}" if step == "upload" else f"SELECT sum(n) FROM {path}")
    assert time.monotonic() - start < 10


def test_the_shell_exits_cleanly(store, shell):
    store.put("a.csv", "n\n1\n")
    ended = shell("--format", "csv", "-c", f"FROM '{store.root}/a.csv'")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "n\n1\n", "")


def test_forks_and_exits_with_requests_in_flight(store):
    store.put("a.csv", "n\n1\n")
    program = f"""
import os, threading, thresher
def read(con=None):
    assert (con or thresher.connect()).execute("FROM '{store.root}/a.csv'").fetchall() == [(1,)]
def read_forever():
    for _ in range(10000):
        read()
con = thresher.connect()
read(con)
if os.fork() == 0:
    read(con)
    raise SystemExit
read(con)
assert os.wait()[1] == 0
read(con)
threading.Thread(target=read_forever, daemon=True).start()
read(con)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_an_azure_signature_and_every_form_of_path(con, store):
    if store.server != "azurite":
        pytest.skip("These are Azure's")
    options = f"ACCOUNT_NAME '{AZURE_ACCOUNT}', ENDPOINT '{store.proxy.url}/{AZURE_ACCOUNT}'"
    con.execute(f"CREATE SECRET (TYPE azure, {options}, SAS_TOKEN '?{azure_signature()}')")
    con.execute(f"COPY (SELECT 1 AS k, 2 AS v) TO '{store.root}' (PARTITION_BY k)")
    for root in [
        f"azure://{AZURE_ACCOUNT}.blob.core.windows.net/{BUCKET}",
        f"abfss://{BUCKET}@{AZURE_ACCOUNT}.dfs.core.windows.net",
        f"abfss://{AZURE_ACCOUNT}.dfs.core.windows.net/{BUCKET}",
        f"abfss://{BUCKET}",
    ]:
        assert rows(con, f"FROM '{root}/{store.folder}'") == [(2, 1)]
    assert not [each for each in store.proxy.requests if "authorization" in each.headers]


def test_a_public_bucket_and_a_wrong_key(con, store, monkeypatch):
    if store.server != "minio":
        pytest.skip("Only MinIO has both policies and signatures")
    store.put("a.csv", "n\n1\n")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(thresher.Error, match="SignatureDoesNotMatch"):
        con.execute(f"FROM '{store.root}/a.csv'")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(thresher.Error, match=r"AccessDenied.*No credentials were found"):
        con.execute(f"FROM '{store.root}/a.csv'")
    resource = f"arn:aws:s3:::{BUCKET}/{store.folder}/*"
    statement = f'{{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "{resource}"}}'
    store.s3_client().put_bucket_policy(
        Bucket=BUCKET, Policy=f'{{"Version": "2012-10-17", "Statement": [{statement}]}}'
    )
    assert rows(con, f"FROM '{store.root}/a.csv'") == [(1,)]


@pytest.mark.parametrize("format", ["delta", "iceberg"])
def test_a_rival_writer_of_a_lake_table_does_not_replace_a_commit(con, store, format):
    def commit_first(request):
        if is_lake_commit(request) and rivals:
            rivals.pop().execute("INSERT INTO lake.t VALUES (2)")

    attach = f"ATTACH '{store.root}' AS lake (TYPE {format})"
    rivals = [thresher.connect()]
    rivals[0].execute(attach)
    con.execute(f"{attach}; CREATE TABLE lake.t AS SELECT 1 AS n")
    store.proxy.fault = commit_first
    con.execute("INSERT INTO lake.t VALUES (3); DELETE FROM lake.t WHERE n = 1")
    assert not rivals and rows(con, f"FROM '{store.root}/t' ORDER BY n") == [(2,), (3,)]


@pytest.mark.parametrize("format", ["delta", "iceberg"])
def test_a_lake_commit_whose_answer_is_lost_counts_once(con, store, format):
    faults = ["truncate"]
    con.execute(f"ATTACH '{store.root}' AS lake (TYPE {format}); CREATE TABLE lake.t AS SELECT 1 AS n")
    store.proxy.fault = lambda request: faults.pop() if is_lake_commit(request) and faults else None
    con.execute("INSERT INTO lake.t VALUES (2)")
    assert not faults and rows(con, "FROM lake.t ORDER BY n") == [(1,), (2,)]
