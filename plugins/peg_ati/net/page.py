"""The emulated box's web server."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

from peg_ati.net.settings import PATH

LOOPBACK = "127.0.0.1"


def render_page(fields: dict[str, str | None]) -> bytes:
    """Return the settings page, without the elements that are None."""
    root = ElementTree.Element("netft")
    for name, text in fields.items():
        if text is not None:
            ElementTree.SubElement(root, name).text = text
    page: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return page


def serve_page(page: Callable[[], bytes | None], paths: list[str], resources: ExitStack) -> int:
    """Serve until `resources` closes, and return the port.

    Args:
        page: Gives the page, or None to leave a request unanswered.
        paths: Every path asked for is added to it.
        resources: Ends the server.
    """

    class Handler(BaseHTTPRequestHandler):
        timeout = 1.0

        def do_GET(self) -> None:
            paths.append(self.path)
            if (body := page()) is None:
                return
            with suppress(ConnectionError):
                if self.path != PATH:
                    self.send_error(404)
                    return
                self.send_response(200)
                self.send_header("Content-Type", "text/xml")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = resources.enter_context(HTTPServer((LOOPBACK, 0), Handler))
    thread = threading.Thread(
        target=server.serve_forever, args=(0.05,), name="ati-emulator-http", daemon=True
    )
    thread.start()
    resources.callback(thread.join)
    resources.callback(server.shutdown)
    return server.server_port
