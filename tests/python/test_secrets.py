"""CREATE SECRET, credentials from Python, and `enable_external_access`."""

import datetime
import re
import time

import pyarrow as pa
import pytest
from mock_servers import Answer

import thresher

HUSH = "hush1234"


@pytest.fixture
def bucket(con, serve, monkeypatch):
    """Reads an object, and gives the keys that signed the requests."""
    server = serve()
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)

    def signers(path="s3://bucket/a.csv"):
        server.requests.clear()
        assert con.execute(f"SELECT sum(n) FROM '{path}'").fetchall() == [(1,)]
        signatures = [each.headers.get("authorization", "Credential=nobody/") for each in server.requests]
        return {re.search(r"Credential=(\w+)/", each)[1] for each in signatures}

    return signers


def test_the_longest_scope_wins(con, bucket):
    con.execute("CREATE SECRET (TYPE s3, KEY_ID 'anywhere', SECRET 'k')")
    con.execute(
        "CREATE TEMPORARY SECRET b (TYPE S3, KEY_ID 'narrow', SECRET 'k', SCOPE ('s3://bucket/x/', 's3://b2'))"
    )
    con.execute("CREATE SECRET a (TYPE s3, KEY_ID ?, SECRET ?, SCOPE ?)", ["wide", "k", "s3://bucket"])
    paths = ["s3://other/a.csv", "s3://bucket/a.csv", "s3://bucket/x/a.csv", "s3://b2/a.csv"]
    assert [bucket(path) for path in paths] == [{"anywhere"}, {"wide"}, {"narrow"}, {"narrow"}]
    con.execute("DROP SECRET B; DROP SECRET __default_s3")
    assert [bucket(path) for path in paths] == [{"nobody"}, {"wide"}, {"wide"}, {"nobody"}]


def test_a_scope_covers_no_other_web_server(con, serve):
    server = serve()
    con.execute(f"CREATE SECRET (TYPE http, BEARER_TOKEN 't', SCOPE '{server.url[:-1]}')")
    con.execute(f"FROM '{server.url}/a.csv'").fetchall()
    assert "authorization" not in server.requests[0].headers


def test_a_secret_names_the_server(con, serve):
    server = serve()
    endpoint = f"ENDPOINT '{server.url.removeprefix('http://')}', USE_SSL false, URL_STYLE 'path'"
    con.execute(f"CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET 'k', REGION 'moon-1', {endpoint})")
    assert con.execute("FROM 's3://bucket/a.csv'").fetchall() == [(1,)]
    assert "/moon-1/s3/" in server.requests[0].headers["authorization"]


def test_secrets_reach_the_tasks_of_a_cluster(con, bucket):
    con.execute("SET debug_cluster_nodes = 2; CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET 'k')")
    assert bucket() == {"id"}


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE SECRET s (TYPE s3, KEY_ID '{0}', SECRET '{0}', COLOR '{0}')",
        "CREATE SECRET s (TYPE s3, KEY_ID '{0}' SECRET '{0}')",
        "CREATE SECRET s (TYPE s3, SECRET 'a' '{0}')",
        "CREATE SECRET s (TYPE s3, SECRET {0}/{0})",
        'CREATE SECRET s (TYPE s3, SECRET "{0}")',
        "CREATE SECRET s (TYPE s3, SECRET '{0})",
        "CREATE SECRET s (TYPE s3, SECRET E'{0}\\u12')",
        "CREATE SECRET s (TYPE s3, PROVIDER credential_chain, KEY_ID '{0}', SECRET '{0}')",
        "CREATE SECRET s (TYPE s3, USE_SSL '{0}')",
        "CREATE SECRET s (TYPE s3) '{0}'",
        "CREATE SECRET '{0}'",
        "CREAT SECRET (TYPE http, BEARER_TOKEN '{0}')",
        "CREATE SECRT (TYPE s3, SECRET '{0}')",
        "CREATE PERSISTENT SECRET (TYPE http, BEARER_TOKEN '{0}')",
        "CREATE SECRET (TYPE http, EXTRA_HTTP_HEADERS MAP {{'a': '{0}', '{0}'}})",
        "CREATE SECRET (TYPE http, BEARER_TOKEN '{0}'); SELECT absent",
        "SELECT absent; CREATE SECRET (TYPE http, BEARER_TOKEN '{0}')",
        "EXPLAIN CREATE SECRET (TYPE http, BEARER_TOKEN '{0}')",
    ],
)
def test_an_error_never_quotes_a_secret(con, shell, sql):
    with pytest.raises(thresher.Error) as error:
        con.execute(sql.format(HUSH))
    ended = shell("-c", sql.format(HUSH))
    assert ended.returncode == 1
    assert HUSH not in f"{error.value} {ended.stderr}".lower()


def test_nor_does_it_when_the_server_does(con, serve):
    server = serve(
        lambda request: Answer(f"<Error><Code>No</Code><Message>{request.headers}</Message></Error>", 403)
    )
    options = f"KEY_ID '{HUSH}a', SECRET '{HUSH}b', SESSION_TOKEN '{HUSH}c', ENDPOINT '{server.url}'"
    con.execute(f"CREATE SECRET (TYPE s3, {options}); CREATE SECRET (TYPE http, BEARER_TOKEN '{HUSH}')")
    for path in ["s3://bucket/a.csv", f"{server.url}/a.csv"]:
        with pytest.raises(thresher.Error, match=r"403 \(No") as error:
            con.execute(f"FROM '{path}'")
        assert HUSH not in str(error.value)


def test_nor_does_a_plan_or_a_profile(con, bucket, shell, tmp_path):
    script = f"CREATE SECRET (TYPE s3, KEY_ID '{HUSH}', SECRET '{HUSH}'); {{}} FROM 's3://bucket/a.csv'"
    ended = shell("-c", script.format("SET debug_cluster_nodes = 2; EXPLAIN ANALYZE"))
    assert "bucket/a.csv" in ended.stdout
    assert HUSH not in ended.stdout + ended.stderr


def test_python_gives_credentials_and_is_asked_again_before_they_expire(con, bucket):
    def fetch():
        calls.append(None)
        expiry = datetime.datetime.now(datetime.UTC) + datetime.timedelta(
            seconds=1 if len(calls) == 1 else 3600
        )
        return {"key_id": f"key{len(calls)}", "secret": "k", "expires_at": expiry}

    calls = []
    con.register_credentials("s3", fetch, name="vault", scope="s3://bucket", region="moon-1")
    assert (bucket("s3://other/a.csv"), calls) == ({"nobody"}, [])
    assert "key1" in bucket()
    time.sleep(0.6)
    con.execute("SET debug_cluster_nodes = 2")
    assert (bucket(), bucket(), len(calls)) == ({"key2"}, {"key2"}, 2)
    con.execute("DROP SECRET vault")
    assert bucket() == {"nobody"}


def test_mistakes_in_pythons_credentials(con, bucket):
    for fetch, kind, problem in [
        (lambda: 1 / 0, ZeroDivisionError, "zero"),
        (lambda: HUSH, TypeError, "mapping"),
        (lambda: {"password": HUSH}, thresher.Error, "key_id, secret, session_token, not password"),
    ]:
        con.register_credentials("s3", fetch)
        with pytest.raises(kind, match=problem) as error:
            bucket()
        assert HUSH not in str(error.value)


def test_without_external_access(con, serve, tmp_path, monkeypatch):
    server = serve()
    monkeypatch.chdir(tmp_path)
    con.execute(
        "CREATE TABLE t AS SELECT 1 AS n; COPY t TO 'a.csv'; COPY t TO 'bare'; CREATE VIEW v AS FROM 'a.csv'"
    )
    variable = pa.table({"n": [1]})
    con.register("given", variable)
    con.execute("PREPARE prepared AS FROM 'a.csv'")
    frame = con.read_csv("a.csv")
    con.session().execute("SET enable_external_access = false")
    for action in [
        frame.fetchall,
        lambda: con.read_parquet("a.csv"),
        lambda: con.table("t").write_csv("b.csv"),
        lambda: con.table("t").profile("b.html"),
        lambda: thresher.connect(enable_external_access=False, temp_directory=tmp_path).read_csv("a.csv"),
    ]:
        with pytest.raises(thresher.Error, match="enable_external_access"):
            action()
    with pytest.raises(thresher.Error, match="enable_external_access"):
        con.execute("ATTACH 'b.db'")
    for sql in [
        "FROM 'a.csv'",
        "FROM v",
        "FROM read_csv('*')",
        "FROM sniff_csv('a.csv')",
        "FROM '/dev/stdin'",
        f"FROM '{server.url}/a.csv'",
        "COPY t TO 'b.csv'",
        "COPY (SELECT 1 AS k, 2) TO 'b' (PARTITION_BY k)",
        "SET debug_cluster_nodes = 2; COPY t TO 'b.csv'",
        "EXECUTE prepared",
        "EXPLAIN FROM 'a.csv'",
        "DESCRIBE FROM 'a.csv'",
        "COPY t TO '/dev/stdout'",
        "COPY t TO 's3://bucket/b.csv'",
        "SET GLOBAL enable_external_access = true",
        "SET temp_directory = 'b'",
        "SET enable_external_access = true",
        "RESET enable_external_access",
    ]:
        with pytest.raises(thresher.Error, match="enable_external_access"):
            con.cursor().execute(sql)
    # Neither a file nor a variable of the program's can be told from a name that stands for nothing.
    for name in ["'bare'", "variable"]:
        with pytest.raises(thresher.errors.CatalogError):
            con.execute(f"FROM {name}")
    assert (server.requests, sorted(path.name for path in tmp_path.iterdir())) == ([], ["a.csv", "bare"])
    assert con.sql("FROM t, given, other", tables={"other": variable}).limit(1).fetchall() == [(1, 1, 1)]


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", ".read a.sql"],
        ["-c", ".profile b.html"],
        ["--profile", "b.html", "-f", "a.sql"],
        ["-c", "FROM 'a.sql'"],
    ],
)
def test_the_shell_without_external_access(shell, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.sql").write_text("SELECT 1 AS n")
    ended = shell("--no-external-access", *arguments)
    assert (ended.returncode, "enable_external_access is false" in ended.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.sql"]
