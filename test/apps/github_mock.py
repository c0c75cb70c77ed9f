"""As much of GitHub as rlbench uses, on loopback: comments, pull requests, releases and git."""

import base64
import itertools
import json
import os
import re
import subprocess
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

REPOSITORY = "acme/widgets"
BOT = "github-actions[bot]"
WRITE_TOKEN = "ghs_writes0123456789"
READ_TOKEN = "ghs_reads0123456789"
# With a path, as on an Enterprise server.
API = "/api/v3"
RELEASES, ASSETS = "/OWNER/rlbench/releases/download/", "/assets/"
DENIED = (403, {"message": "Resource not accessible by integration"}, {})
NOT_FOUND = (404, {"message": "Not Found"}, {})


@dataclass
class Fault:
    """The answer to the next `times` requests of a method. Status 0 drops the connection."""

    method: str
    status: int
    headers: dict = field(default_factory=dict)
    times: int = 1
    # The request has its effect all the same.
    lands: bool = False
    meanwhile: object = None


@dataclass
class Seen:
    method: str
    path: str
    time: float


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        mock = self.server.mock
        serve = mock.serve_api if self.path.startswith(API) else mock.serve_git
        if self.path.startswith((RELEASES, ASSETS)):
            serve = mock.serve_release
        status, content, headers = serve(self.command, urlsplit(self.path), self.headers, body)
        if status == 0:
            return
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(payload)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


class GitHub:
    def __init__(self, folder, tls=None):
        self.folder = folder
        self.bare = folder / REPOSITORY
        # rlbench's own, as TAG/FILE.
        self.releases = folder / "releases"
        self.downloads = []
        self.comments = []
        self.pulls = {}
        self.faults = []
        self.seen = []
        # Whose token it is; the token of Actions may not ask.
        self.login = BOT
        self.ids = itertools.count(5_000_000_001)
        self.lock = threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.mock = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def variables(self):
        return {
            "GITHUB_API_URL": self.url + API,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_TOKEN": WRITE_TOKEN,
        }

    def open_pull(self, number, head, base="", labels=(), repository=REPOSITORY, branch="topic"):
        self.pulls[number] = {
            "number": number,
            "labels": [{"name": name} for name in labels],
            "base": {"sha": base, "ref": "main"},
            "head": {"sha": head, "ref": branch, "repo": {"full_name": repository}},
        }
        return self.pulls[number]

    def add_comment(self, body, login, on="issues/7"):
        comment = {"id": next(self.ids), "body": body, "user": {"login": login}, "on": on}
        self.comments.append(comment)
        return comment

    def bodies(self):
        return [each["body"] for each in self.comments if each["user"]["login"] == self.login]

    def writes(self):
        return [each.method for each in self.seen if each.method != "GET"]

    def serve_api(self, method, url, headers, body):
        with self.lock:
            self.seen.append(Seen(method, url.path, time.monotonic()))
            fault = next((f for f in self.faults if f.method == method and f.times > 0), None)
            if not fault:
                return self.route(method, url, headers, body)
            fault.times -= 1
            if fault.lands:
                self.route(method, url, headers, body)
            if fault.meanwhile:
                fault.meanwhile()
            return fault.status, {"message": "A fault"}, fault.headers

    def route(self, method, url, headers, body):
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (WRITE_TOKEN, READ_TOKEN):
            return 401, {"message": f"Bad credentials {token}"}, {}
        if not headers.get("User-Agent") or (method != "GET" and token == READ_TOKEN):
            return DENIED
        if url.path == f"{API}/user":
            return DENIED if self.login.endswith("[bot]") else (200, {"login": self.login}, {})
        path = re.sub(f"^{API}/(repos/{REPOSITORY}|repositories/1)/", "", url.path)
        text = json.loads(body)["body"] if body else ""
        if len(text.encode()) > 65536:
            return 422, {"message": "Body is too long"}, {}
        if found := re.fullmatch(r"pulls/(\d+)", path):
            pull = self.pulls.get(int(found[1]))
            return (200, pull, {}) if pull else NOT_FOUND
        if found := re.fullmatch(r"(issues/(\d+)|commits/\w+)/comments", path):
            if found[2] and int(found[2]) not in self.pulls:
                return NOT_FOUND
            if method == "POST":
                return 201, self.add_comment(text, self.login, found[1]), {}
            return self.page(found[1], parse_qs(url.query))
        if found := re.fullmatch(r"(issues/)?comments/(\d+)", path):
            return self.change(method, "issues/" if found[1] else "commits/", int(found[2]), text)
        return NOT_FOUND

    def page(self, on, query):
        size = min(int(query.get("per_page", [30])[0]), 100)
        number = int(query.get("page", [1])[0])
        comments = [each for each in self.comments if each["on"] == on]
        start = f"{self.url}{API}/repositories/1/{on}/comments?per_page={size}&page="
        links = [f'<{start}1>; rel="first"']
        if number * size < len(comments):
            links.append(f'<{start}{number + 1}>; rel="next"')
        return 200, comments[(number - 1) * size : number * size], {"Link": ", ".join(links)}

    def change(self, method, kind, number, text):
        """Like GitHub, it lets a token that can write edit anyone's comment."""
        for comment in self.comments:
            if comment["id"] == number and comment["on"].startswith(kind):
                if method == "DELETE":
                    self.comments.remove(comment)
                    return 204, b"", {}
                comment["body"] = text
                return 200, comment, {}
        return NOT_FOUND

    def serve_release(self, _method, url, headers, _body):
        """They are public, and come from another address, where a token has no business."""
        if url.path.startswith(RELEASES):
            self.downloads.append(url.path)
            return 302, b"", {"Location": url.path.replace(RELEASES, ASSETS)}
        if "Authorization" in headers:
            return DENIED
        file = self.releases / url.path.removeprefix(ASSETS)
        return (200, file.read_bytes(), {}) if file.is_file() else NOT_FOUND

    def serve_git(self, method, url, headers, body):
        """The repository is private."""
        given = headers.get_all("Authorization", [])
        token = base64.b64decode(given[0].split()[1]).decode().split(":")[1] if given else ""
        if len(given) != 1 or token not in (WRITE_TOKEN, READ_TOKEN):
            return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
        if "receive-pack" in url.path + url.query and token == READ_TOKEN:
            return 403, b"", {}
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REMOTE_USER": "token",
            "REQUEST_METHOD": method,
        }
        answer = subprocess.run(
            ("git", "http-backend"), input=body, env=variables, capture_output=True
        )
        head, _, content = answer.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(fields.pop("Status", "200").split()[0]), content, fields
