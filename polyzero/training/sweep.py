"""`--multirun`: every combination of values such as `seed=1,2`, `seed=range(3)` and `net=glob(*)`."""

import itertools
import re
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, IntervalSweep, Override, QuotedString
from hydra.errors import HydraException

from polyzero.errors import UserError, clip
from polyzero.runtime.catalog import is_file
from polyzero.settings import declared
from polyzero.training.config import TrainConfig
from polyzero.training.own_code import PARTS
from polyzero.training.request import Overrides

MAX_SWEEP = 1000


def sweep(overrides: Overrides, groups: dict[str, list[str]]) -> dict[str, Overrides]:
    """Each job by the name of its folder, which is made of the values that vary. `groups` are what a glob matches."""
    choices = {key: values_of(key, text, groups) for key, text in overrides}
    for key, text in overrides:
        if (parsed := _parsed(text)) and parsed.is_interval_sweep():
            raise UserError(f"{clip(key)}={clip(text)}: an interval takes a sweeper, such as hydra/sweeper=optuna.")
    jobs = list(itertools.islice(itertools.product(*choices.values()), MAX_SWEEP + 1))
    if len(jobs) > MAX_SWEEP:
        raise UserError(f"--multirun: that is more than the limit of {MAX_SWEEP:,} runs.")
    names = {key: _names(key, values) for key, values in choices.items() if len(values) > 1}
    listed = [list(zip(choices, job, strict=True)) for job in jobs]
    mixed = [key for key in PARTS if len({is_file(value) for value in choices.get(key, ())}) > 1]
    listed = [_without_idle_keys(job, mixed) for job in listed]
    return {"_".join(f"{key}-{names[key][text]}" for key, text in job if key in names): job for job in listed}


def _without_idle_keys(job: Overrides, mixed: list[str]) -> Overrides:
    """In `net=conv,mine.py net.heads=2,4` the heads are for the file alone, so there are three jobs."""
    built_in, ours = (
        [part for part in mixed if not is_file(dict(job)[part])],
        [key for key, _, _ in declared(TrainConfig)],
    )
    return [(key, text) for key, text in job if key in ours or key.rpartition(".")[0] not in built_in]


def is_swept(text: str) -> bool:
    return bool((parsed := _parsed(text)) and parsed.is_sweep_override())


def values_of(key: str, text: str, groups: dict[str, list[str]]) -> list[str]:
    """Of an interval, its ends."""
    if not (parsed := _parsed(text)):
        return [text]
    if isinstance(interval := parsed.value(), IntervalSweep):
        return [str(interval.start), str(interval.end)]
    if isinstance(glob := parsed.value(), Glob):
        if key not in groups:
            raise UserError(f"{clip(key)}={clip(text)}: glob picks among the configs of {', '.join(groups)}.")
        values = glob.filter(groups[key])
    elif parsed.is_discrete_sweep():
        items = itertools.islice(parsed.sweep_iterator(), MAX_SWEEP + 1)
        values = [item.text if isinstance(item, QuotedString) else _text(item) for item in items]
    else:
        values = [text]
    if not values:
        raise UserError(f"{clip(key)}={clip(text)}: that gives no value to train with.")
    return values


def _parsed(text: str) -> Override | None:
    try:
        return OverridesParser.create().parse_override(f"key={text}")
    except HydraException:
        return None


def _text(item: object) -> str:
    return "null" if item is None else f"[{','.join(map(_text, item))}]" if isinstance(item, list) else str(item)


def _names(key: str, values: list[str]) -> dict[str, str]:
    """The last part of each value, or all of it where those are alike. Some file systems ignore case."""
    for names in ([Path(value).name for value in values], [re.sub(r"[/\\:]", "-", value) for value in values]):
        if len({name.casefold() for name in names}) == len(values):
            return dict(zip(values, names, strict=True))
    raise UserError(f"{clip(key)}={clip(','.join(values))}: two of these would share a folder. Give each once.")
