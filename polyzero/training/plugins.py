"""Hands a sweep to Hydra's plugins: a launcher, which places jobs, and a sweeper, which chooses their settings.

A plugin sees a config that holds only Hydra's own settings. Each job is composed and checked as any other run is.
"""

import copy
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra.core.plugins import Plugins as Installed
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, open_dict

from polyzero import signals
from polyzero.errors import UserError, clip
from polyzero.training.config_files import ConfigFiles, private_hydra
from polyzero.training.heritage import home_of
from polyzero.training.launch import Launch
from polyzero.training.outcome import TrainedRun
from polyzero.training.request import Overrides, compose_request
from polyzero.training.side_by_side import Report
from polyzero.training.sweep import is_swept, values_of

log = logging.getLogger(__name__)

_HYDRAS_OWN = "hydra._internal.core_plugins."
_RESULTS = "optimization_results.yaml"  # as Hydra's sweepers for Optuna, Ax and Nevergrad all name it


@dataclass(frozen=True)
class Plugins:
    """The sweeper and the launcher that a `--multirun` asks for."""

    settings: DictConfig  # `sweeper` and `launcher`
    overrides: Overrides  # the command's others, after the sweeper's `params`
    files: ConfigFiles

    @classmethod
    def of(cls, typed: Overrides, files: ConfigFiles) -> "Plugins":
        hydras = [(key, text) for key, text in typed if re.match("hydra[./]", key)]
        for key, text in hydras:
            if not re.match("hydra[./](sweeper|launcher)", key):
                raise UserError(f"{clip(key)}={clip(text)}: only Hydra's sweeper and launcher can be set.")
        params = [(key.split(".", 3)[3], text) for key, text in hydras if key.startswith("hydra.sweeper.params.")]
        picks = [(key, text) for key, text in hydras if not key.startswith("hydra.sweeper.params.")]
        with _explained("Hydra's plugins cannot be set up"):
            settings = files.plugins([f"{'' if '/' in key else '++'}{key}={text}" for key, text in picks])
            stored = [(str(key).lstrip("+"), str(text)) for key, text in (settings.sweeper.get("params") or {}).items()]
            if stored:
                settings.sweeper.params = None
        others = [pair for pair in typed if pair not in hydras]
        return cls(settings, list(dict(stored + params + others).items()), files)

    @property
    def searches(self) -> bool:
        """Whether a sweeper chooses the jobs, in place of trying every combination."""
        return not str(self.settings.sweeper.get("_target_")).startswith(_HYDRAS_OWN)

    @property
    def launches(self) -> bool:
        return not str(self.settings.launcher.get("_target_")).startswith(_HYDRAS_OWN)

    def launch(self, launches: Sequence[Launch], report: Report) -> None:
        """Have the launcher train these."""
        with self._session(launches[0].heritage.run.parent) as (context, config):
            launcher = Installed.instance().instantiate_launcher(context, partial(_listed_job, launches), config)
            returns = launcher.launch([[f"job={number}"] for number in range(len(launches))], initial_job_idx=0)
            for launch, returned in zip(launches, returns, strict=True):
                report(launch, returned.return_value)

    def search(self) -> tuple[dict[str, Any], bool]:
        """Have the sweeper maximize the last closing match's mean return. Gives its results, and if JSON was asked."""
        swept = [(key, text) for key, text in self.overrides if is_swept(text)]
        fixed = [pair for pair in self.overrides if pair not in swept]
        if not swept or "run" in dict(swept):
            raise UserError("hydra/sweeper=: give it values to choose from, as in 'learner.reuse=interval(1.0,8.0)'.")
        first = [*fixed, *((key, values_of(key, text, self.files.groups)[0]) for key, text in swept)]
        example = Launch.of(first, self.files, label="0").config  # a mistake must not wait in a cluster's queue
        if not example.closing.games:
            raise UserError("hydra/sweeper=: it needs a closing match to judge by. Give closing.games=100.")
        home = home_of(compose_request(first, self.files))
        with self._session(home) as (context, config):
            if "direction" in config.hydra.sweeper:
                config.hydra.sweeper.direction = "maximize"
            trial = partial(_trial, fixed, self.files, home)
            sweeper = Installed.instance().instantiate_sweeper(
                hydra_context=context, task_function=trial, config=config
            )
            sweeper.sweep([f"{key}={text}" for key, text in swept])
        found = yaml.safe_load((home / _RESULTS).read_bytes()) if (home / _RESULTS).exists() else {}
        return {"run": str(home), **found}, example.format == "json"

    @contextmanager
    def _session(self, home: Path) -> Iterator[tuple[HydraContext, DictConfig]]:
        """Hydra neither sets up logging, nor changes folder, nor writes into a run."""
        quiet = ["hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null"]
        with private_hydra(), _explained("Hydra's plugin failed"):
            loader = _JobLoader(self.files.groups)
            config = loader.load_configuration(None, [*quiet, "hydra.job.name=polyzero"], RunMode.MULTIRUN)
            with open_dict(config):
                config.hydra.sweeper, config.hydra.launcher = self.settings.sweeper, self.settings.launcher
            config.hydra.sweep.dir, config.hydra.sweep.subdir = str(home).replace("${", "\\${"), "."
            yield HydraContext(loader, Callbacks()), config


class _JobLoader(ConfigLoaderImpl):
    """A job's config holds its number and its overrides, and no more."""

    def __init__(self, groups: dict[str, list[str]]) -> None:
        path = ConfigSearchPathImpl()
        path.append("hydra", "pkg://hydra.conf")
        path.append("schema", "structured://")
        super().__init__(path)
        self._groups = groups

    def get_group_options(self, group_name: str, *arguments: Any, **keys: Any) -> list[str]:
        return self._groups.get(group_name, [])

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        config = copy.deepcopy(master_config)
        config.hydra.overrides.task = sweep_overrides
        with open_dict(config):
            config.number, config.overrides = "${hydra:job.num}", sweep_overrides
        return config


def _listed_job(launches: Sequence[Launch], job: DictConfig) -> TrainedRun:
    return _start(launches[job.number])


def _trial(fixed: Overrides, files: ConfigFiles, home: Path, job: DictConfig) -> float:
    """Its number keeps it apart from another trial of the same values."""
    chosen = [(key, text.strip("'\"")) for key, _, text in (line.partition("=") for line in job.overrides)]
    label = "_".join([f"{job.number:03d}", *(f"{key}-{_short(text)}" for key, text in chosen)])
    launch = Launch.of([*fixed, *chosen, ("run", str(home))], files, label=label)
    run = _start(replace(launch, goal=1))
    if run.interrupted or not run.results:
        raise KeyboardInterrupt
    log.info("%s: a mean return of %.3f against %s.", run, run.results[-1].mean_return, run.results[-1].opponent)
    return run.results[-1].mean_return


def _start(launch: Launch) -> TrainedRun:
    """In a launcher's process nothing has set up logging, and the run's own log would stay empty."""
    if not logging.getLogger("polyzero").level:
        logging.getLogger("polyzero").setLevel(logging.INFO)
    return launch.start(signals.Stop())


def _short(text: str) -> str:
    return f"{float(text):.4g}" if re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", text) else Path(text).name


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # plugins raise whatever their libraries do
        cause = " ".join(str(error).split("Config search path")[0].split()) or type(error).__name__
        raise UserError(f"{what}: {clip(cause, 400)}") from error
