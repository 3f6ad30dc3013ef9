"""Serves the page and its API to this machine's browser, and to nobody else."""

import contextlib
import json
import mimetypes
import os
import re
import socket
import threading
import webbrowser
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import WSGIRequestHandler, make_server

from polyzero.errors import UserError
from polyzero.play.web.api import Api, refusal
from polyzero.play.web.lobby import Lobby

ADDRESS = "127.0.0.1"
MAX_REQUEST_BYTES = 2**21
_USUAL_PORTS = range(8417, 8427)  # a browser keeps games by address, so a restart should get the same one
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # any port, as an SSH tunnel may change it
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Server:
    """It listens from the moment that it is made, so `url` can be given out before `run`."""

    def __init__(self, lobby: Lobby, port: int) -> None:
        self._api = Api(lobby)
        with _listen(port) as listener:  # werkzeug would answer a failure by exiting
            self._server = make_server(
                ADDRESS, port, create_app(self._api), threaded=True, request_handler=_Quiet, fd=listener.fileno()
            )
            self.url = f"http://{ADDRESS}:{listener.getsockname()[1]}/"

    def run(self, *, browser: bool) -> None:
        """Serve until Ctrl-C or `stop`."""
        threading.Thread(target=self._warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()
        self._server.serve_forever()

    def stop(self) -> None:
        self._server.shutdown()

    def _warm_up(self) -> None:
        with contextlib.suppress(UserError):  # the page meets the same error, and shows it
            self._api.warm_up()


def _listen(port: int) -> socket.socket:
    for candidate in [port] if port else [*_USUAL_PORTS, 0]:
        try:
            return socket.create_server((ADDRESS, candidate))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
    raise UserError(f"port={port}: cannot listen there ({cause}). port=0 takes a free one.")


def create_app(api: Api) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and browsers then refuse modules
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.register_error_handler(UserError, lambda error: (jsonify(refusal(error)), 400))
    app.register_error_handler(HTTPException, _explain)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/api/busy", "busy", lambda: {"busy": api.busy}, methods=["POST"])
    app.add_url_rule("/api/<question>", "api", lambda question: api.answer(question, _body()), methods=["POST"])
    return app


def _refuse_strangers() -> None:
    """Another site's page comes with its own Origin, or, if it has pointed its name at this machine, its own Host."""
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host) or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "polyzero answers only its own page, on this machine.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _body() -> Any:
    if not request.is_json:
        abort(415, "a request must be application/json.")
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        raise UserError("the request is not whole JSON.") from None


def _explain(error: HTTPException) -> tuple[Response, int]:
    too_large = f"this is larger than the limit of {MAX_REQUEST_BYTES:,} bytes."
    return jsonify(
        error=too_large if isinstance(error, RequestEntityTooLarge) else error.description
    ), error.code or 500


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass
