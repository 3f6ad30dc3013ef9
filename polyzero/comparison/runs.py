"""Finds runs, and groups those that differ only in their seed."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyzero.bots.locate import checkpoints
from polyzero.errors import UserError, clip, suggest
from polyzero.paths import user_path
from polyzero.settings import flattened
from polyzero.training.checkpoints import Counters, counters_of
from polyzero.training.run_folder import Manifest, is_run, read_manifest

log = logging.getLogger(__name__)

#: Keys and groups that leave what a run learns as it is.
_IDLE = ("seed", "run", "format", "evaluation", "save_seconds", "saves", "keep_states", "jobs", "closing", "ray")


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest
    checkpoints: dict[Path, Counters]  # the oldest first, and none from before training

    @property
    def seed(self) -> Any:
        return self.manifest.config.get("seed")

    @property
    def end(self) -> Counters:
        return list(self.checkpoints.values())[-1]

    @property
    def settings(self) -> dict[str, Any]:
        """A parent in a sweep's folder for this run's seed counts as the same for all seeds."""
        found = {key: value for key, value in flattened(self.manifest.config).items() if key.split(".")[0] not in _IDLE}
        for key in ("init", "fork"):
            found[key] = found.get(key) and re.sub(rf"seed-{self.seed}(?!\d)", "seed-*", str(found[key]))
        for key in ("net", "loss", "optimizer"):
            own = self.manifest.code.get(key, {})
            found[key], found[f"{key}.digest"] = own.get("name", found.pop(f"{key}.kind", "default")), own.get("digest")
        return {key: value for key, value in found.items() if value is not None}

    @property
    def typed(self) -> list[str]:
        """The keys that its commands gave, as opposed to the defaults that followed from them."""
        keys = re.findall(r" ([\w.]+)=", " ".join(map(str, self.end.commands)))
        return [{"search": "search.rule"}.get(key, re.sub(r"\.(kind|file)$", "", key)) for key in keys]


@dataclass(frozen=True)
class Setting:
    name: str
    runs: list[Run]


def find_settings(given: Sequence[str], baseline: str | None) -> list[Setting]:
    """The baseline first, and then in the order of their folders."""
    folders = {folder.resolve(): folder for name in given for folder in _folders(name)}
    groups = defaultdict(list)
    for run in filter(None, map(_read, folders.values())):
        groups[json.dumps(run.settings, sort_keys=True)].append(run)
    if not groups:
        raise UserError(f"runs={clip(','.join(given), 200)}: no run there has trained yet.")
    settings = list(map(Setting, _names(list(groups.values())), groups.values()))
    _require_one_game([run for setting in settings for run in setting.runs])
    for setting in settings:
        _warn_of_odd_runs(setting)
    names = [setting.name for setting in settings]
    if baseline is not None and baseline not in names:
        raise UserError(f"baseline={clip(baseline)}: there is no such setting. {suggest(baseline, names)}")
    return sorted(settings, key=lambda setting: setting.name != baseline)


def _folders(given: str) -> list[Path]:
    path = user_path("runs", given)
    inside = sorted(filter(is_run, path.iterdir()), key=_natural) if path.is_dir() else []
    if not inside and not is_run(path):
        raise UserError(f"runs={clip(given, 300)}: this is neither a run nor a folder of runs.")
    return [path] if is_run(path) else inside


def _natural(path: Path) -> list[Any]:
    """Numbers in a name go by their size."""
    return [float(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", path.name))]


def _read(folder: Path) -> Run | None:
    manifest = read_manifest(folder)
    trained = {path: found for path in checkpoints(folder) if (found := counters_of(path)) and found.steps}
    if manifest and trained:
        return Run(folder, manifest, trained)
    log.warning("%s has not trained yet, and is left out.", folder)
    return None


def _names(groups: list[list[Run]]) -> list[str]:
    """By the typed keys that vary, and by others only as far as need be, since many defaults follow from those."""
    settings = [runs[0].settings for runs in groups]
    typed = list(dict.fromkeys(key for runs in groups for key in runs[0].typed))
    others = sorted({key for one in settings for key in one}, key=lambda key: ("." in key, "digest" in key, key))
    names = [""] * len(groups)
    for key in dict.fromkeys([*typed, *others]):
        words = [f" {key}={_shown(one[key])}" if key in one else "" for one in settings]
        longer = [name + word for name, word in zip(names, words, strict=True)]
        if len(set(longer)) > len(set(names)) or (key in typed and len(set(words)) > 1):
            names = longer
    if len(set(names)) < len(names):  # they differ in digits that are not shown
        names = [f"{name} ({runs[0].folder.name})" for name, runs in zip(names, groups, strict=True)]
    return [name.strip() or "default" for name in names]


def _shown(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else json.dumps(value) if isinstance(value, bool) else str(value)


def _require_one_game(runs: list[Run]) -> None:
    first = runs[0].manifest.game
    for run in runs:
        if (game := run.manifest.game) != first:
            options = [f"game.{key}" for key, value in game.options.items() if first.options.get(key) != value]
            what = ", ".join(options) if options and game.name == first.name else "their game"
            raise UserError(f"{runs[0].folder} and {run.folder} differ in {clip(what)}, so their bots cannot meet.")


def _warn_of_odd_runs(setting: Setting) -> None:
    times = [run.end.cpu_seconds for run in setting.runs]
    if len({run.end.budgets for run in setting.runs}) > 1:
        log.warning(
            "The runs of %s have had unequal budgets: %.0f to %.0f CPU seconds.", setting.name, min(times), max(times)
        )
    if len({str(run.seed) for run in setting.runs}) < len(setting.runs):
        log.warning("Some runs of %s share a seed, so its interval may be too narrow.", setting.name)
