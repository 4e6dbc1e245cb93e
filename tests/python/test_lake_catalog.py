"""The client of Iceberg's REST catalogs, against a mock. tests/tools runs it against Iceberg's own server."""

import json
import re

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from mock_servers import Answer, ranged

import thresher as th

TABLE = "/v1/shop/namespaces/sales/tables/t"


@pytest.fixture
def catalog(con, serve, tmp_path):
    """Has the table `sales.t` with one row. `answers` holds what it says to a method and a path."""
    con.execute(f"COPY (SELECT 1 AS n) TO '{tmp_path}/t' (FORMAT iceberg)")
    path = max((tmp_path / "t" / "metadata").glob("v*.metadata.json"))
    loaded = {"metadata-location": str(path), "metadata": json.loads(path.read_text())}
    answers = {
        ("GET", "/v1/config"): Answer({"defaults": {}, "overrides": {"prefix": "shop"}}),
        ("GET", TABLE): Answer(loaded),
    }

    def answer(request):
        found = answers.get((request.method, request.path), Answer(status=404))
        return found(request) if callable(found) else found

    server = serve(answer)
    server.answers, server.loaded = answers, loaded
    server.attach = lambda options="": con.execute(
        f"ATTACH 'w h' AS lake (TYPE iceberg, ENDPOINT '{server.url}'{options})"
    )
    return server


def data_files(folder):
    return list(folder.rglob("*.parquet"))


def test_a_token_from_the_options_or_a_secret(con, catalog):
    con.execute("CREATE SECRET elsewhere (TYPE iceberg, TOKEN 'not for it', ENDPOINT 'http://127.0.0.1:1')")
    catalog.attach()
    assert catalog.requests[-1].query == {"warehouse": "w h"}
    assert "authorization" not in catalog.requests[-1].headers
    con.execute("CREATE SECRET (TYPE iceberg, TOKEN 'kept')")
    for options, token in [(", TOKEN 'given'", "given"), ("", "kept")]:
        con.execute("DETACH lake")
        catalog.attach(options)
        assert con.execute("FROM lake.sales.t").fetchall() == [(1,)]
        assert catalog.requests[-1].headers["authorization"] == f"Bearer {token}"


@pytest.mark.parametrize("seconds", [3600, 0])
def test_oauth_renews_a_token_that_ends(con, catalog, seconds):
    catalog.answers["POST", "/v1/oauth/tokens"] = Answer({"access_token": "issued", "expires_in": seconds})
    catalog.attach(", CLIENT_ID 'me', CLIENT_SECRET 'a&b', OAUTH2_SCOPE 'catalog'")
    con.execute("FROM lake.sales.t")
    grants = [each.form for each in catalog.requests if each.method == "POST"]
    assert grants[0] == {
        "grant_type": "client_credentials",
        "client_id": "me",
        "client_secret": "a&b",
        "scope": "catalog",
    }
    assert (len(grants) > 1) == (seconds == 0)
    assert catalog.requests[-1].headers["authorization"] == "Bearer issued"


def test_a_refusal_says_what_to_give_and_shows_no_secret(con, catalog):
    catalog.answers["GET", "/v1/config"] = Answer({"error": {"message": "Who are you?"}}, 401)
    with pytest.raises(th.CatalogError, match=r"Who are you\?.*Give a TOKEN"):
        catalog.attach()
    for options in (", TOKEN 'hush'", ", CLIENT_SECRET 'hush', COLOR 'red'"):
        with pytest.raises(th.Error) as raised:
            catalog.attach(options)
        assert "hush" not in str(raised.value)


def test_signatures_are_those_of_botocore(con, catalog):
    con.execute("CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET 'key', SESSION_TOKEN 't', REGION 'eu-west-3')")
    catalog.answers["POST", TABLE] = Answer({})
    catalog.attach(", AUTHORIZATION_TYPE 'sigv4', SIGV4_SERVICE 'glue'")
    con.execute("INSERT INTO lake.sales.t VALUES (2)")
    with pytest.raises(th.CatalogError):
        con.execute('FROM lake."a.b"."c d/é"')
    assert catalog.requests[-1].path == "/v1/shop/namespaces/a\x1fb/tables/c d/é"
    signer = SigV4Auth(Credentials("id", "key", "t"), "glue", "eu-west-3")
    for request in catalog.requests:
        names, signature = re.search(
            r"SignedHeaders=(\S+), ?Signature=(\w+)", request.headers["authorization"]
        ).groups()
        headers = {name: request.headers[name] for name in names.split(";")}
        same = AWSRequest(request.method, catalog.url + request.target, headers, request.body)
        same.context["timestamp"] = headers["x-amz-date"]
        assert signature == signer.signature(
            signer.string_to_sign(same, signer.canonical_request(same)), same
        )


def test_listings_have_pages(con, catalog):
    def pages(key, items):
        def answer(request):
            number = int(request.query.get("pageToken", 0))
            return Answer({key: [items[number]], "next-page-token": None if number else "1"})

        return answer

    catalog.answers["GET", "/v1/shop/namespaces"] = pages("namespaces", [["hr"], ["sales"]])
    for schema in ("hr", "sales"):
        catalog.answers["GET", f"/v1/shop/namespaces/{schema}/tables"] = pages(
            "identifiers", [{"name": "a"}, {"name": "b"}]
        )
    catalog.attach()
    assert con.sql("FROM lake_tables('lake')").fetchall() == [(s, t) for s in ("hr", "sales") for t in "ab"]


@pytest.mark.parametrize("is_scoped", [False, True])
def test_vended_credentials_serve_only_their_table(con, catalog, serve, tmp_path, is_scoped):
    store = serve(
        lambda request: ranged(request, (tmp_path / request.path.removeprefix("/bucket/")).read_bytes())
    )
    metadata = json.dumps(catalog.loaded["metadata"]).replace(f"file://{tmp_path}", str(tmp_path))
    catalog.loaded["metadata"] = json.loads(metadata.replace(str(tmp_path), "s3://bucket"))
    keys = {"s3.access-key-id": "vended", "s3.secret-access-key": "key"}
    catalog.loaded["config"] = {"s3.endpoint": store.url} | ({} if is_scoped else keys)
    catalog.loaded["storage-credentials"] = [{"prefix": "s3://bucket/t/", "config": keys}] * is_scoped
    (tmp_path / "other.csv").write_text("n\n1\n")
    con.execute(f"CREATE SECRET (TYPE s3, KEY_ID 'own', SECRET 'key', ENDPOINT '{store.url}')")
    catalog.attach()
    assert con.execute("SELECT n FROM lake.sales.t JOIN 's3://bucket/other.csv' USING (n)").fetchall() == [
        (1,)
    ]
    assert catalog.requests[-1].headers["x-iceberg-access-delegation"] == "vended-credentials"
    signers = {
        (each.path.split("/")[2], re.search(r"Credential=(\w+)", each.headers["authorization"])[1])
        for each in store.requests
    }
    assert signers == {("t", "vended"), ("other.csv", "own")}


def test_a_conflict_is_tried_again(con, catalog, tmp_path):
    statuses = [200, 409, 409]
    catalog.answers["POST", TABLE] = lambda _request: Answer({}, statuses.pop())
    catalog.attach()
    con.execute("INSERT INTO lake.sales.t VALUES (2)")
    current = {
        "type": "assert-ref-snapshot-id",
        "ref": "main",
        "snapshot-id": catalog.loaded["metadata"]["current-snapshot-id"],
    }
    assert current in json.loads(catalog.requests[-1].body)["requirements"]
    assert (statuses, len(data_files(tmp_path))) == ([], 2)


@pytest.mark.parametrize(
    ("status", "message", "files"), [(403, "Cannot commit", 1), (503, "Cannot tell whether", 2)]
)
def test_files_are_kept_only_if_a_commit_may_have_happened(con, catalog, tmp_path, status, message, files):
    catalog.answers["POST", TABLE] = Answer(status=status)
    catalog.attach()
    with pytest.raises(th.Error, match=message):
        con.execute("INSERT INTO lake.sales.t VALUES (2)")
    assert sum(each.method == "POST" for each in catalog.requests) == 1
    assert len(data_files(tmp_path)) == files
