"""An S3-compatible server on loopback, in its own process, that records its requests and can misbehave."""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.request import ProxyHandler, build_opener

import pyarrow.fs

from benchmarks.model import BUCKET, ROOT

ACCESS_KEY = "local-access-key"
SECRET_KEY = "local-secret-key"
REGION = "us-east-1"


@dataclass(frozen=True)
class Request:
    method: str
    #: With its query.
    path: str
    #: Of the answer's body.
    size: int
    start: float
    end: float


@dataclass(frozen=True)
class Server:
    url: str

    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ENDPOINT_URL_S3": self.url,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def file_system(self) -> pyarrow.fs.S3FileSystem:
        return pyarrow.fs.S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
            region=REGION,
            endpoint_override=self.url,
            scheme="http",
            allow_bucket_creation=True,
        )

    def take_requests(self, *, failures: int = 0, delay: float = 0) -> list[Request]:
        """Those since the last call. Of the next, so many are refused as too fast, and each waits so long."""
        with build_opener(ProxyHandler({})).open(f"{self.url}/_/{failures}/{delay}") as answer:
            return [Request(*request) for request in json.load(answer)]


@contextmanager
def running(address: str = "127.0.0.1") -> Iterator[Server]:
    """A server with one empty bucket, which this process's environment points to."""
    before = dict(os.environ)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with subprocess.Popen(
        [sys.executable, "-m", __name__, address], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            server = Server(f"http://{address}:{int(process.stdout.readline())}")
            os.environ.update(server.environment())
            server.file_system().create_dir(BUCKET)
            yield server
        finally:
            process.kill()
            os.environ.clear()
            os.environ.update(before)


class Recorder:
    """Stands before a WSGI application."""

    def __init__(self, application: Callable[..., Iterable[bytes]]) -> None:
        self.application = application
        self.requests: list[tuple[str, str, int, float, float]] = []
        self.failures = 0
        self.delay = 0.0

    def __call__(self, request: dict[str, Any], respond: Callable[..., object]) -> list[bytes]:
        if request["PATH_INFO"].startswith("/_/"):
            failures, delay = request["PATH_INFO"].split("/")[2:]
            taken, self.requests, self.failures, self.delay = self.requests, [], int(failures), float(delay)
            respond("200 OK", [])
            return [json.dumps(taken).encode()]
        start = time.monotonic()
        time.sleep(self.delay)
        if self.failures > 0:
            self.failures -= 1
            respond("503 Slow Down", [])
            body = f"<Error><Code>SlowDown</Code><Message>Slow down, {ACCESS_KEY}</Message></Error>".encode()
        else:
            body = b"".join(self.application(request, respond))
        path = f"{request['PATH_INFO']}?{request['QUERY_STRING']}"
        self.requests.append((request["REQUEST_METHOD"], path, len(body), start, time.monotonic()))
        return [body]


if __name__ == "__main__":
    from moto.moto_server.werkzeug_app import create_backend_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    listener = make_server(sys.argv[1], 0, Recorder(create_backend_app("s3")), threaded=True)
    print(listener.server_port, flush=True)
    listener.serve_forever()
