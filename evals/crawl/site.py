"""Sites on loopback, which answer 8 requests at a time."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import unquote, urlsplit

CONNECTIONS = 8
Pages = Callable[[str], bytes | None]  # by path

_XML_LINE = re.compile(rb"\A<\?xml[^>]*>")  # crawl4ai finds no links after one


def from_folder(folder: Path) -> Pages:
    def page(path: str) -> bytes | None:
        file = folder / (path.lstrip("/") + "index.html" * path.endswith("/"))
        return (
            _XML_LINE.sub(b"", file.read_bytes()) if ".." not in path and file.is_file() else None
        )

    return page


def generated(count: int) -> Pages:
    """A tree of pages of about 8 kB, each with a menu and its own words."""
    letters = random.Random(0)
    words = ["".join(letters.choices("etaoinshrdlucm", k=3 + n % 7)) for n in range(20_000)]

    def page(path: str) -> bytes | None:
        found = re.fullmatch(r"/(?:index|page-(\d+))\.html", path)
        if not found or (number := int(found[1] or 0)) >= count:
            return None
        own = random.Random(number)
        links = [*range(1, 30), *range(10 * number + 1, min(10 * number + 11, count))]
        menu = "".join(f'<li><a href="page-{n}.html">{words[n % 20_000]}</a>' for n in links)
        text = "".join(f"<p>{' '.join(own.choices(words, k=60))}.</p>" for _ in range(16))
        return f"<title>Page {number}</title><nav>{menu}</nav><main>{text}</main>".encode()

    return page


@contextmanager
def serve(pages: Pages, delay: float) -> Iterator[tuple[str, list[str]]]:
    """The site's origin, and the paths that it has served."""
    slots, served = threading.Semaphore(CONNECTIONS), list[str]()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            path = unquote(urlsplit(self.path).path)
            with slots:
                time.sleep(delay)
            if body := pages(path):
                served.append(path)
            kind = guess_type(path)[0] or "text/html"
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_: object) -> None:
            """A crawler may hang up at any time."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", served
        finally:
            server.shutdown()
