"""The play page as one file: its markup, styles and modules inline, and the backend compressed for a worker."""

import base64
import json
import re
import zlib
from html import escape
from importlib.resources import files

from polyzero.standalone.program import Bundle
from polyzero.standalone.v8 import runtime, script

# Nothing may be fetched. But for its title, the game's own text is compressed, so it cannot be taken for markup.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data: blob:; worker-src blob:; "
    "style-src data:; img-src data:; base-uri 'none'; form-action 'none'"
)
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def html(bundle: Bundle, title: str) -> str:
    static = {file.name: file.read_text("utf-8") for file in (files("polyzero.play.web") / "static").iterdir()}
    page = re.sub(r'"/static/([\w.-]+)"', lambda link: f'"{_address(link[1], static[link[1]])}"', static["index.html"])
    modules = {name: _address(name, text) for name, text in static.items() if name.endswith(".js")}
    worker = "\n".join([runtime(), bundle.program, script("worker")])
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>',
        f"<script>\n{script('loader')}</script>",
    ]
    parts = [_part("packed-worker", worker.encode()), _part("packed-data", bundle.data)]
    start, rest = re.split(r"<title>.*</title>", page.replace("</body>", "\n".join([*parts, "</body>"])))
    return "\n".join([start, *head, f"<title>{escape(title)}</title>", rest])


def _address(name: str, text: str) -> str:
    """A module at such an address has no folder, so it imports the others by their names in the import map."""
    text = re.sub(r'(?<=from ")\./|(?<=import ")\./', "", text) if name.endswith(".js") else text
    return f"data:{_TYPES[name.rpartition('.')[2]]};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"


def _part(name: str, content: bytes) -> str:
    return f'<script type="text/plain" id="{name}">{base64.b64encode(zlib.compress(content)).decode()}</script>'
