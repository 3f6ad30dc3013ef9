"""Checkpoints: folders that appear whole or not at all, and are thinned as they age."""

import hashlib
import json
import logging
import math
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from polyzero.bots.locate import BOT_FILE, checkpoints
from polyzero.errors import UserError
from polyzero.files import sync_folder, write_atomically

log = logging.getLogger(__name__)

FORMAT = 1
STATE_FILE, TENSORS_FILE = "state.json", "training.safetensors"
RESUMABLE = 3  # the latest few keep their training state; older ones keep only the bot
KEPT = 20


@dataclass
class Counters:
    """How far a run has come, over all the calls that made it."""

    steps: int = 0
    samples: int = 0
    games: int = 0
    simulations: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    elo: float = 0.0  # over the run's first network, as the checks during training have it
    commands: list[str] = field(default_factory=list)
    init: dict[str, Any] = field(default_factory=dict)  # the origin of the bot whose weights started the run


def save(run: Path, counters: Counters, tensors: dict[str, np.ndarray], bot: bytes) -> None:
    if not all(np.isfinite(array).all() for array in tensors.values()):
        raise UserError("the weights are no longer finite, so they were not saved. Lower learner.rate and continue.")
    folder = run / "checkpoints" / f"{counters.steps:08d}"
    if folder.exists():
        return
    files = {BOT_FILE: bot, TENSORS_FILE: safetensors.numpy.save(tensors)}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    files[STATE_FILE] = json.dumps(
        {"format": FORMAT, "counters": asdict(counters), "sha256": digests}, indent=1
    ).encode()
    unfinished = folder.with_name(".saving")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    try:
        for name, content in files.items():
            write_atomically(unfinished / name, content)
        sync_folder(unfinished)
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    sync_folder(folder.parent)  # before any older one goes
    _thin(checkpoints(run))


def load_latest(run: Path) -> tuple[Counters, dict[str, np.ndarray]] | None:
    """The latest checkpoint that is whole. Damaged ones after it are set aside, never deleted."""
    damaged = []
    for folder in reversed(checkpoints(run)):
        try:
            loaded = _load(folder)
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError):
            damaged.append(folder)
            continue
        for bad in damaged:
            log.warning("The checkpoint %s is damaged. Continuing from %s.", bad, folder.name)
            bad.rename(bad.with_name(f"damaged-{bad.name}-{bad.stat().st_mtime_ns}"))
        return loaded
    if damaged:
        raise UserError(
            f"run={run}: no checkpoint can be continued, as all are damaged. Start a new run with init={run}."
        )
    return None


def _load(folder: Path) -> tuple[Counters, dict[str, np.ndarray]]:
    state = json.loads((folder / STATE_FILE).read_bytes())
    if state["format"] > FORMAT:
        raise UserError(f"{folder} has format {state['format']}, and is newer than this polyzero. Upgrade it.")
    files = {name: (folder / name).read_bytes() for name in (BOT_FILE, TENSORS_FILE)}
    if any(hashlib.sha256(content).hexdigest() != state["sha256"][name] for name, content in files.items()):
        raise ValueError("a file has changed")
    counters = Counters(**state["counters"])
    if counters.steps != int(folder.name) or counters.samples < 0 or not math.isfinite(counters.seconds):
        raise ValueError("the counters have changed")
    return counters, safetensors.numpy.load(files[TENSORS_FILE])


def _thin(folders: list[Path]) -> None:
    """Drop the checkpoints that are closest to their neighbours, so that those kept span the run evenly."""
    for folder in folders[:-RESUMABLE]:
        (folder / TENSORS_FILE).unlink(missing_ok=True)
    while len(folders) > KEPT:
        steps = [int(folder.name) for folder in folders]
        crowded = min(range(1, len(folders) - RESUMABLE), key=lambda index: steps[index + 1] - steps[index - 1])
        doomed = folders.pop(crowded)
        shutil.rmtree(doomed.with_name(".dropping"), ignore_errors=True)
        shutil.rmtree(doomed.rename(doomed.with_name(".dropping")))
