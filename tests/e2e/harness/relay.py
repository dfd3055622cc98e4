"""A proxy in front of a real slurmrestd, for the faults that Slurm cannot be made to show."""

import contextlib
import dataclasses
import http.client
import http.server
import json
import socketserver
import ssl
import threading
import urllib.parse
from typing import Iterable, Optional, Union

import pytest

# The versions of the API in each release, from the first that budgettop speaks.
OFFERED_APIS = {
    "22.05": [38],
    "23.02": [38, 39],
    "23.11": [38, 39, 40],
    "24.05": [39, 40, 41],
    "24.11": [40, 41, 42],
    "25.05": [40, 41, 42, 43],
    "25.11": [41, 42, 43, 44],
    "26.05": [42, 43, 44, 45],
}
NEWEST_API = {release: versions[-1] for release, versions in OFFERED_APIS.items()}


@dataclasses.dataclass
class Reply:
    status: int = 200
    body: Union[bytes, Iterable[bytes]] = b""  # pieces are sent until the connection closes
    headers: dict = dataclasses.field(default_factory=dict)

    def json(self):
        return json.loads(self.body)


@dataclasses.dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: Optional[bytes]
    upstream: str

    @property
    def resource(self):
        """The first word after the version, such as "jobs"."""
        return urllib.parse.urlsplit(self.path).path.split("/")[3]

    @property
    def version(self):
        return int(self.path.split("/")[2].rpartition(".")[2])

    def forward(self, version=None):
        """The real slurmrestd's reply; with a version, as if that one had been asked for."""
        path = self.path.replace(f"v0.0.{self.version}", f"v0.0.{version or self.version}", 1)
        with contextlib.closing(http.client.HTTPConnection(self.upstream, timeout=120)) as link:
            link.request(self.method, path, self.body, self.headers)
            reply = link.getresponse()
            return Reply(reply.status, reply.read())


def _address(url):
    return urllib.parse.urlsplit(url).netloc


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        relay = self.server.relay
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length) if length else None
        request = Request(self.command, self.path, dict(self.headers), body, relay.upstream)
        relay.requests.append(request)
        reply = relay.answer(request) or request.forward()
        if reply is Relay.HANG_UP:
            return
        is_whole = isinstance(reply.body, bytes)
        headers = {"Content-Length": len(reply.body)} if is_whole else {}
        with contextlib.suppress(OSError):
            self.send_response(reply.status)
            for name, value in {**headers, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [reply.body] if is_whole else reply.body:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Relay:
    """`answer` is a function of a Request: it gives a Reply, HANG_UP, or None to pass it on."""

    HANG_UP = Reply(0)

    def __init__(self, upstream_url, socket_path=None, certificate=None):
        self.upstream = _address(upstream_url)
        self.requests = []
        self.answer = lambda request: None
        if socket_path:
            self._server = socketserver.ThreadingUnixStreamServer(str(socket_path), _Handler)
            self.url = f"unix:{socket_path}"
        else:
            self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler)
            scheme = "https" if certificate else "http"
            self.url = f"{scheme}://127.0.0.1:{self._server.server_address[1]}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self._server.relay = self
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def offer_only(self, version):
        self.answer = lambda request: Reply(404) if request.version != version else None

    def posts(self):
        return [json.loads(request.body) for request in self.requests if request.method == "POST"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def skips_wordy_flags(cluster):
    """Whether slurmrestd skips flags with spaces in their names, as 26.05.0 to 26.05.3 do."""
    version = NEWEST_API[cluster.release]
    if version < 42:
        return False
    path = f"/slurmdb/v0.0.{version}/associations?Filter%20to%20only%20defaults=true"
    headers = {"X-SLURM-USER-TOKEN": cluster.token()}
    reply = Request("GET", path, headers, None, _address(cluster.rest_url)).forward()
    return not all(row["is_default"] for row in reply.json()["associations"])


def need_history(cluster, source):
    if source == "rest" and (cluster.release < "23.11" or skips_wordy_flags(cluster)):
        pytest.skip("this release of slurmrestd gives no history of usage")


def aim(budgettop, cluster, url, settings=""):
    """Point later runs at `url` alone, with root's token and more lines for the configuration."""
    budgettop.use(cluster)
    budgettop.env["SLURM_JWT"] = cluster.token()
    budgettop.env["SLURM_CONF"] = budgettop.folder / "no-slurm.conf"
    budgettop.configure(f"[rest]\nurl = {url}\n{settings}")
