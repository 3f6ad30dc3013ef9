"""Installs the last commit from a wheel and from a git URL, and uses it outside the checkout.

Each fresh environment borrows this one's dependencies. Only the build backend is fetched.
"""

import json
import os
import sys
import sysconfig
import urllib.request
from pathlib import Path

from drills.processes import CHECKOUT, TINY, Command, output_of

_PIP = (sys.executable, "-m", "pip", "--quiet")
#: File modes do not stop root, and a mount does.
_READ_ONLY = ("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"')


def drill(folder: Path) -> dict[str, object]:
    output_of("clone", "--quiet", CHECKOUT, folder / "clone", program=["git"])
    output_of("wheel", "--no-deps", "--wheel-dir", folder, folder / "clone", program=_PIP)
    (wheel,) = folder.glob("*.whl")
    for name, source, read_only in [("wheel", str(wheel), True), ("git", f"git+{(folder / 'clone').as_uri()}", False)]:
        home = _install(folder / name, source)
        _use([*((*_READ_ONLY, home) if read_only else ()), home / "bin/polyzero"], folder / f"{name} é")
    return {"sources": ["wheel, read-only", "git"], "wheel_megabytes": round(wheel.stat().st_size / 1e6, 1)}


def _install(home: Path, source: str) -> Path:
    output_of("-m", "venv", "--without-pip", home, program=[sys.executable])
    output_of("--python", home / "bin/python", "install", "--no-deps", source, program=_PIP)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    found = output_of("-c", "import polyzero; print(polyzero.__file__)", program=[home / "bin/python"], cwd=home)
    assert Path(found).is_relative_to(home), found
    return home


def _use(program: list[object], folder: Path) -> None:
    folder.mkdir()
    there = {"program": program, "cwd": folder, "env": os.environ | {"PYTHONPATH": ""}}
    trained = output_of("train", "game=tic_tac_toe", "steps=20", "workers=1", "format=json", *TINY, **there)
    assert json.loads(trained)["steps"] == 20
    output_of("export", "bot=runs/tic_tac_toe", "to=bot.onnx", **there)
    output_of("export", "bot=bot.onnx", "to=game.html", **there)
    played = output_of("arena", "players=[bot.onnx,shipped]", "games=8", "sims=8", "format=json", **there)
    assert json.loads(played)["games"] == 8
    with Command("play", "bot=bot.onnx", "browser=false", **there) as server:
        server.until(lambda: server.out.endswith("\n"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.out.strip()) as page:
            assert b"<html" in page.read()
