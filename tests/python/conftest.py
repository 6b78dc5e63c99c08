import subprocess
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from holdoff import HoldoffAdapter


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.bodies.append(self.read_body())
        self.server.ports.append(self.client_address[1])
        self.server.answers.popleft()(self)

    do_POST = do_PUT = do_GET

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Gives each request to the next of its `answers`, and keeps the `bodies` and client `ports` that it saw."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.bodies, server.ports = deque(), [], []
        server.go_on = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.go_on.set()
        server.shutdown()


@pytest.fixture
def start_mock(pytestconfig):
    """Starts examples/mock with the given flags, and returns its URL."""
    mocks = []

    def start(*flags):
        command = ["node", pytestconfig.rootpath / "examples/mock/serve.js", *flags]
        mocks.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return mocks[-1].stdout.readline().strip()

    yield start
    for mock in mocks:
        mock.kill()
        mock.communicate()


@pytest.fixture
def session_with():
    """Makes a session on an adapter with the given options."""
    with requests.Session() as session:
        session.trust_env = False

        def mount(**options):
            session.mount("http://", HoldoffAdapter(**options))
            return session

        yield mount
