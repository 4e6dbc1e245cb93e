"""Reading from web servers and from the Hugging Face Hub, which mocks on loopback stand in for."""

import gzip

import pytest
from mock_servers import ONE_ROW, Answer, make_certificate, ranged

import thresher

ROWS = "SELECT i, md5(i::VARCHAR) AS text FROM range(100000) r(i)"
SUMMARY = "SELECT count(*), sum(i), max(text) FROM {}"


def rows(con, sql):
    return con.execute(sql).fetchall()


@pytest.fixture
def written(con, tmp_path):
    def write(name):
        con.execute(f"COPY ({ROWS}) TO '{tmp_path / name}'")
        return (tmp_path / name).read_bytes()

    return write


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.json.gz"])
@pytest.mark.parametrize("nodes", [0, 2])
@pytest.mark.parametrize(
    "answer",
    [
        ranged,
        lambda request, content: ranged(request, content, ETag=""),
        lambda _request, content: Answer(content),
        lambda _request, content: Answer(content, is_chunked=True),
        lambda _request, content: Answer(content, headers={"Accept-Ranges": "bytes"}),
    ],
    ids=["ranges", "no-etag", "whole", "chunked", "false-promise"],
)
def test_servers_of_every_kind(con, serve, written, name, nodes, answer):
    content = written(name)
    server = serve(lambda request: answer(request, content))
    expected = rows(con, SUMMARY.format(f"({ROWS})"))
    con.execute(f"SET debug_cluster_nodes = {nodes}")
    assert rows(con, SUMMARY.format(f"'{server.url}/a b/{name}?x=1/2.txt'")) == expected
    assert {each.target for each in server.requests} == {f"/a%20b/{name}?x=1/2.txt"}


def test_only_the_needed_ranges_are_fetched(con, serve, written):
    content, sizes = written("t.parquet"), []

    def answer(request):
        sizes.append(len((part := ranged(request, content)).body))
        return part

    assert rows(con, f"SELECT max(i) FROM '{serve(answer).url}/t.parquet'") == [(99_999,)]
    assert sum(sizes) < len(content) / 4


def test_a_file_without_ranges_is_fetched_once(con, serve):
    server = serve(lambda _request: Answer(gzip.compress(ONE_ROW), headers={"Content-Encoding": "gzip"}))
    assert rows(con, f"FROM '{server.url}/export' UNION ALL FROM read_csv('{server.url}/export')") == [
        (1,),
        (1,),
    ]
    assert len(server.requests) == 1


@pytest.mark.parametrize("header", ["ETag", "Last-Modified"])
def test_a_file_that_changes_is_an_error(con, serve, header):
    server = serve(
        lambda request: ranged(request, ONE_ROW, **{"ETag": "", header: str(len(server.requests))})
    )
    with pytest.raises(thresher.Error, match="changed while the query ran"):
        rows(con, f"FROM '{server.url}/a.csv'")


def test_a_weak_version_is_not_cached(con, serve):
    server = serve(lambda request: ranged(request, f"n\n{number}\n".encode(), ETag='W/"same"'))
    for number in [1, 2]:
        assert rows(con, f"FROM '{server.url}/a.csv'") == [(number,)]


def test_certificates_are_verified(con, serve, monkeypatch, tmp_path):
    certificate = make_certificate(tmp_path / "own.pem")
    server = serve(certificate=certificate)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert rows(con, f"FROM '{server.url}/a.csv'") == [(1,)]
    with pytest.raises(thresher.Error, match=r"(?i)certificate"):
        rows(con, f"FROM '{server.url.replace('127.0.0.1', 'localhost')}/a.csv'")
    monkeypatch.setenv("SSL_CERT_FILE", str(make_certificate(tmp_path / "other.pem")))
    with pytest.raises(thresher.Error, match=r"(?i)certificate"):
        rows(con, f"FROM '{server.url}/a.csv'")


def test_a_secret_does_not_follow_a_redirect_to_another_server(con, serve):
    other = serve()
    moves = {"/a.csv": "/b.csv", "/b.csv": f"{other.url}/c.csv"}
    first = serve(lambda request: Answer(status=302, headers={"Location": moves[request.path]}))
    headers = "EXTRA_HTTP_HEADERS MAP {'X-Key': 'k'}"
    con.execute(f"CREATE SECRET (TYPE http, BEARER_TOKEN 't', {headers}, SCOPE '{first.url}')")
    assert rows(con, f"FROM '{first.url}/a.csv'") == [(1,)]
    assert [(each.headers["authorization"], each.headers["x-key"]) for each in first.requests] == [
        ("Bearer t", "k")
    ] * 2
    assert len(other.requests) == 2
    assert not [each for each in other.requests if {"authorization", "x-key"} & set(each.headers)]


def test_bad_redirects(con, serve, monkeypatch, tmp_path):
    plain = serve()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := make_certificate(tmp_path / "own.pem")))
    (tmp_path / "local.csv").write_bytes(ONE_ROW)
    for target, problem in [
        (f"{plain.url}/a.csv", "not https"),
        (f"file://{tmp_path}/local.csv", "not https"),
        ("/a.csv", "more than 10 times"),
    ]:
        server = serve(lambda _request, to=target: Answer(status=302, headers={"Location": to}), certificate)
        with pytest.raises(thresher.Error, match=problem):
            rows(con, f"FROM '{server.url}/a.csv'")
    assert not plain.requests


def test_what_a_web_server_cannot_do(con, serve):
    url = serve(lambda _request: Answer(status=404)).url
    for sql, problem in [
        (f"FROM '{url}/a.csv?x=1'", r"a\.csv.*404"),
        (f"FROM '{url}/*.csv'", "Not supported: a glob over HTTP"),
        (f"COPY (SELECT 1) TO '{url}/a.csv'", "Not supported: writing to http://"),
        (f"COPY (SELECT 1 AS k, 2) TO '{url}/a' (PARTITION_BY k)", "404"),
        ("FROM 'ftp://127.0.0.1/a.csv'", "Not supported: ftp://"),
        ("FROM 'hf://models/a/b/c.csv'", "hf://datasets/owner/name"),
        ("FROM 'az://account.blob.localhost/container/a.csv'", "az://container/key"),
    ]:
        with pytest.raises(thresher.Error, match=problem):
            con.execute(sql)


def test_the_signature_of_a_url_is_never_shown(con, serve):
    good, bad = serve(), serve(lambda request: ranged(request, b"PAR1" * 9))
    url = "{}/a.{}?day=1&X-Amz-Signature=hush"
    texts = [str(rows(con, f"EXPLAIN {how} FROM '{url.format(good.url, 'csv')}'")) for how in ["", "ANALYZE"]]
    texts.append(str(rows(con, f"EXPLAIN FROM '{good.url.replace('://', '://me:hush@')}/a.csv'")))
    texts.append(str(rows(con, f"EXPLAIN FROM '{good.url.replace('://', '://hush@')}/a.csv'")))
    with pytest.raises(thresher.Error, match="day=1") as error:
        rows(con, f"FROM '{url.format(bad.url, 'parquet')}'")
    assert "hush" not in str([*texts, error.value])


@pytest.fixture
def hub(serve, monkeypatch):
    """The dataset own/set, which needs a token, has two branches, and keeps its files on another server."""
    commits = {"c1": {"a.csv": 1, "train/b.csv": 2, "train/deep/c.csv": 3}, "c2": {"a.csv": 4}}
    branches = {"main": "c1", "refs/convert/parquet": "c2"}
    files = serve(lambda request: ranged(request, f"n\n{request.query['n']}\n".encode()))

    def tree(request, commit, folder):
        entries = {}
        for path in commits[commit]:
            parts = path.removeprefix(folder).split("/") if path.startswith(folder) else []
            for depth in range(
                1, len(parts) + 1 if request.query["recursive"] == "true" else min(len(parts), 1) + 1
            ):
                kind = (
                    {"type": "file", "size": 4} if depth == len(parts) else {"type": "directory", "size": 0}
                )
                name = folder + "/".join(parts[:depth])
                entries[name] = kind | {"path": name}
        page = int(request.query.get("cursor", 0))
        following = f"{server.url}{request.path}?recursive={request.query['recursive']}&cursor={page + 1}"
        link = {"Link": f'<{following}>; rel="next"'} if page + 1 < len(entries) else {}
        return Answer([list(entries.values())[page]], headers=link) if entries else Answer(status=404)

    def answer(request):
        if request.headers.get("authorization") != "Bearer hf_token":
            return Answer({"error": "Invalid username or password."}, 401)
        verb, _, rest = request.path.partition("/datasets/own/set/")[2].partition("/")
        if verb == "revision":
            return Answer({"sha": branches[rest]})
        commit, _, path = rest.partition("/")
        if verb == "tree":
            return tree(request, commit, f"{path}/" if path else "")
        if path not in commits[commit]:
            return Answer(status=404)
        return Answer(status=302, headers={"Location": f"{files.url}/blob?n={commits[commit][path]}"})

    server = serve(answer)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    yield server
    assert not [each for each in files.requests if "authorization" in each.headers]


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("/a.csv", [1]),
        ("/train", [2, 3]),
        ("/*/*.csv", [2]),
        ("/**/*.csv", [1, 2, 3]),
        ("", [1, 2, 3]),
        ("@~parquet/*", [4]),
    ],
)
def test_hugging_face(con, hub, path, numbers):
    con.execute("CREATE SECRET (TYPE huggingface, TOKEN 'hf_token')")
    assert rows(con, f"SELECT list(n ORDER BY n) FROM 'hf://datasets/own/set{path}'") == [(numbers,)]


def test_the_token_of_the_hubs_tools(con, hub, tmp_path):
    with pytest.raises(thresher.Error, match=r"401.*HF_TOKEN"):
        rows(con, "FROM 'hf://datasets/own/set/a.csv'")
    (tmp_path / ".cache/huggingface").mkdir(parents=True)
    (tmp_path / ".cache/huggingface/token").write_text("hf_token\n")
    assert rows(con, "FROM 'hf://datasets/own/set/a.csv'") == [(1,)]


def test_a_name_that_does_not_resolve_is_the_error_each_time(con):
    # A label has at most 63 characters, so no name server is asked.
    url = f"http://{'a' * 70}.invalid/rows.csv"
    for _ in range(2):
        with pytest.raises(thresher.FileError, match="Could not resolve host"):
            con.execute(f"FROM '{url}'")
