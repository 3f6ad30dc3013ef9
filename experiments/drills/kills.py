"""`kill -9` on a trainer with Ray, again and again: in its start-up, in Ray's, in a save and at work."""

import json
import os
import random
import sys
import time
from pathlib import Path

from drills.processes import TINY, Command, output_of, saved_step
from polyzero.training import checkpoints

MOMENTS = ("work", "imports", "ray", "save") * 5


def drill(folder: Path) -> dict[str, object]:
    run, rng, start_up, lost, lingered, torn = folder / "run", random.Random(0), 0.0, [], [], 0
    command = ("train", "game=tic_tac_toe", f"run={run}", "workers=1", *TINY)
    environment = os.environ | {"TMPDIR": str(folder)}
    for number, moment in enumerate(MOMENTS, 1):
        before, began = saved_step(run), time.monotonic()
        with Command(*command, "minutes=60", env=environment) as trainer:
            if moment == "imports":
                time.sleep(rng.uniform(0, start_up))
            else:
                trainer.until(lambda: trainer.named("gcs_server"))
                start_up = time.monotonic() - began
                _await(moment, trainer, run, rng)
            assert trainer.process.poll() is None, trainer.err
            trainer.process.kill()
            killed = time.time()
            lingered.append(trainer.seconds_to_vanish())
            assert "Traceback" not in trainer.err and "damaged" not in trainer.err, trainer.err
            assert before <= 0 or moment == "imports" or f"from step {before}," in trainer.err, trainer.err
        torn += (run / "checkpoints/.saving").exists() and moment == "save"
        counters, _ = checkpoints.load_latest(run)
        assert counters.steps == saved_step(run) >= before
        if counters.steps > before:
            lost.append(killed - (run / "checkpoints" / f"{counters.steps:08d}").stat().st_mtime)
        assert not list(folder.glob("pz-ray-*")), "a temporary folder is left"
        print(f"kill {number} ({moment}): step {counters.steps}, gone in {lingered[-1]:.1f} s", file=sys.stderr)
    before = saved_step(run)
    assert json.loads(output_of(*command, "steps=20", "format=json", env=environment))["steps"] == before + 20
    litter = [path for path in folder.iterdir() if path != run and not path.name.startswith("torchinductor_")]
    assert not litter, litter  # torch keeps one folder for each user
    assert max(lost) < 60
    return {
        "kills": len(MOMENTS),
        "inside_a_save": torn,
        "most_seconds_lost": round(max(lost), 1),
        "most_seconds_to_vanish": round(max(lingered), 1),
        "steps": before + 20,
    }


def _await(moment: str, trainer: Command, run: Path, rng: random.Random) -> None:
    """From the start of Ray's first process."""
    if moment != "ray":
        before = max(saved_step(run), 0)
        trainer.until(lambda: saved_step(run) > before)
    if moment == "save":
        trainer.until((run / "checkpoints/.saving").exists, pause=0.0005)
    else:
        time.sleep(rng.uniform(0, 3))
