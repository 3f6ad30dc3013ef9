"""Checkpoints: folders that appear whole or not at all, and are thinned as they age."""

import hashlib
import json
import logging
import math
import shutil
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from polyzero.bots.locate import BOT_FILE, checkpoints
from polyzero.errors import UserError
from polyzero.files import sync_folder, write_atomically
from polyzero.paths import user_path

log = logging.getLogger(__name__)

FORMAT = 1
STATE_FILE, TENSORS_FILE = "state.json", "training.safetensors"
RESUMABLE = 3  # at least so many of the latest keep their training state; older ones keep only the bot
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
    fork: dict[str, Any] = field(default_factory=dict)  # the `run` that this one was forked from, and its `steps` then
    budgets: float = 0.0  # 1 for each call that used its whole budget, and its share for one that was cut short


def save(run: Path, counters: Counters, tensors: dict[str, np.ndarray], bot: bytes, states: int = RESUMABLE) -> None:
    """The latest `states` checkpoints keep their training state."""
    if not all(np.isfinite(array).all() for array in tensors.values()):
        raise UserError("the weights are no longer finite, so they were not saved. Lower learner.rate and continue.")
    folder = run / "checkpoints" / f"{counters.steps:08d}"
    if folder.exists():
        _update_budgets(folder, counters.budgets)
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
    _thin(checkpoints(run), states)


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


def fork_point(given: str) -> Path:
    """The checkpoint that `fork=given` names: that one, or a run's latest."""
    path = user_path("fork", given)
    if not (path / STATE_FILE).is_file() and not checkpoints(path):
        raise UserError(f"fork={given}: this is neither a checkpoint nor a run that has one. init= takes any bot.")
    folder = path.resolve() if (path / STATE_FILE).is_file() else checkpoints(path)[-1]
    if not (folder / TENSORS_FILE).is_file():
        others = ", ".join(other.name for other in _resumable(folder.parents[1])) or "none"
        raise UserError(
            f"fork={given}: this checkpoint has kept only its bot, which init= takes. Those with their state: {others}."
        )
    return folder


def load_fork(folder: Path) -> tuple[Counters, dict[str, np.ndarray]]:
    """A new run's start, from a `fork_point`."""
    try:
        counters, tensors = _load(folder)
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(f"fork={folder}: this checkpoint is damaged. Name the one before it.") from None
    parent = {"run": folder.parents[1].resolve().name, "steps": counters.steps}
    return replace(counters, fork=parent, budgets=0.0), tensors


def latest_counters(run: Path) -> Counters:
    """A quick look, which checks nothing and changes nothing."""
    return next(filter(None, map(counters_of, reversed(checkpoints(run)))), Counters())


def fewest_samples(run: Path) -> int | None:
    """The count at the oldest checkpoint that can still be continued."""
    return next((counters.samples for counters in map(counters_of, _resumable(run)) if counters), None)


def counters_of(folder: Path) -> Counters | None:
    """None if they cannot be read."""
    try:
        counters = Counters(**json.loads((folder / STATE_FILE).read_bytes())["counters"])
        return counters if math.isfinite(counters.samples + counters.cpu_seconds + counters.budgets) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _update_budgets(folder: Path, budgets: float) -> None:
    """A budget may run out with no step since the last save. A sweep must not take that for a call cut short."""
    if (stored := counters_of(folder)) and stored.budgets != budgets:
        state = json.loads((folder / STATE_FILE).read_bytes())
        state["counters"]["budgets"] = budgets
        write_atomically(folder / STATE_FILE, json.dumps(state, indent=1).encode())


def _resumable(run: Path) -> list[Path]:
    return [folder for folder in checkpoints(run) if (folder / TENSORS_FILE).is_file()]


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


def _thin(folders: list[Path], states: int) -> None:
    """Drop the checkpoints that are closest to their neighbours, so that those kept span the run evenly."""
    for folder in folders[:-states]:
        (folder / TENSORS_FILE).unlink(missing_ok=True)
    while len(folders) > KEPT:
        steps = [int(folder.name) for folder in folders]
        crowded = min(range(1, len(folders) - RESUMABLE), key=lambda index: steps[index + 1] - steps[index - 1])
        doomed = folders.pop(crowded)
        shutil.rmtree(doomed.with_name(".dropping"), ignore_errors=True)
        shutil.rmtree(doomed.rename(doomed.with_name(".dropping")))
