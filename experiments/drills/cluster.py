"""Trains and holds a tournament on a real Ray cluster, while nodes are lost and added.

Each machine has its own network, processes and files, and none has a route out. Only the head has the game's file.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil

from drills.processes import CHECKOUT, TINY, Command, output_of, saved_step
from polyzero.files import cache_folder

HEAD = "10.77.0.1:6379"
_APART = ("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child")
_RAY = (sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--object-store-memory=100000000")
#: Hides the head's files, waits for its cable, and becomes a node: `sh -c _NODE FOLDER CACHE NUMBER COMMAND...`
_NODE = """
set -e
mount -t tmpfs none "$0"
mkdir "$0/home" "$0/cache"
echo {} > "$0/home/ray_bootstrap_config.yaml"
cp -r "$1/compiled" "$0/cache"
until ip link set eth0 up 2>/dev/null; do sleep 0.1; done
ip link set lo up
ip address add "10.77.0.$2/24" dev eth0
shift 2
"$@"
"""


def drill(folder: Path) -> dict[str, object]:
    (folder / "home").mkdir()
    (folder / "home/ray_bootstrap_config.yaml").write_text("{}")
    shutil.copy(CHECKOUT / "examples/hex.py", folder / "mine.py")
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment |= {"HOME": str(folder / "home"), "TMPDIR": str(folder), "POLYZERO_CACHE": str(cache_folder())}
    environment |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    environment |= {"PYTHONPATH": str(CHECKOUT / "experiments"), "OMP_NUM_THREADS": "1"}
    head = [*_APART, "--map-root-user", sys.executable, "-m", "drills.cluster"]
    done = subprocess.run(head, cwd=folder, env=environment, stdout=subprocess.PIPE)
    assert done.returncode == 0, "the head failed"
    return json.loads(done.stdout)


class Cluster(ExitStack):
    """A head with no CPUs to offer, and nodes with one each."""

    def start(self) -> None:
        assert psutil.net_if_stats().keys() == {"lo"}, "this must run in a network namespace of its own"
        _ip("link set lo up", "link add hub type bridge", "address add 10.77.0.1/24 dev hub", "link set hub up")
        options = ("--head", "--node-ip-address=10.77.0.1", "--num-cpus=0", "--include-dashboard=false")
        head = self.enter_context(Command(*options, program=_RAY))
        head.until(lambda: head.named("raylet"))
        self._nodes: dict[int, Command] = {}

    def add(self, number: int) -> None:
        ray = (*_RAY, f"--address={HEAD}", f"--node-ip-address=10.77.0.{number}", "--num-cpus=1")
        own = {"cwd": "/", "env": os.environ | {"POLYZERO_CACHE": str(Path.cwd() / "cache")}}
        node = Command("sh", "-c", _NODE, Path.cwd(), cache_folder(), number, *ray, program=_APART, **own)
        self._nodes[number] = self.enter_context(node)
        node.until(lambda: len(node.family()) > 1)
        _ip(
            f"link add to{number} type veth peer name eth0 netns {node.process.pid}",
            f"link set to{number} master hub up",
        )

    def lose(self, number: int) -> None:
        """As in a power cut: the others are told nothing."""
        _ip(f"link set to{number} down")
        self._nodes.pop(number).process.kill()


def _ip(*commands: str) -> None:
    for command in commands:
        output_of(*command.split(), program=["ip"])


def _machines(command: Command) -> int:
    """How many are at work, as the command last said."""
    return int(["0", *re.findall(r"Machines: (\d+)", command.err)][-1])


def _train(cluster: Cluster) -> dict[str, object]:
    run = Path("run")
    with Command("train", "game=mine.py", f"run={run}", "minutes=60", f"ray.address={HEAD}", *TINY) as trainer:
        trainer.until(lambda: _machines(trainer) == 2)
        cluster.lose(2)
        noticed, steps = trainer.until(lambda: _machines(trainer) == 1), [saved_step(run)]
        cluster.add(4)
        joined = trainer.until(lambda: _machines(trainer) == 2)
        steps.append(saved_step(run))
        trainer.signal_group(signal.SIGTERM)
        assert trainer.wait() == 130, trainer.err
        print(trainer.err, file=sys.stderr)
        assert steps[0] < steps[1] and "Traceback" not in trainer.err
    return {"seconds_to_notice_a_loss": round(noticed), "seconds_to_use_a_new_node": round(joined), "steps": steps}


def _hold_tournament(cluster: Cluster) -> dict[str, object]:
    """It asks for more workers than there are CPUs, and must still give the results of one process."""
    match = ("arena", "game=mine.py", "players=[run@8,mcts:20]", "games=3000", "format=json")
    with Command(*match, "workers=5", f"ray.address={HEAD}", "records=games.jsonl") as arena:
        arena.until(lambda: Path("games.jsonl").exists() and Path("games.jsonl").read_text().count("\n") > 300)
        cluster.lose(3)
        assert arena.wait() == 0, arena.err
        print(arena.err, file=sys.stderr)
        assert "Replacing a worker" in arena.err and "Traceback" not in arena.err
        results = json.loads(arena.out)
    assert results == json.loads(output_of(*match, "workers=0"))
    return {"arena_games": results["games"]}


def _refuse_a_wrong_token() -> None:
    match = ("arena", "game=mine.py", "players=[random,mcts:20]", f"ray.address={HEAD}")
    with Command(*match, env=os.environ | {"RAY_AUTH_TOKEN": "mistyped"}) as arena:
        assert arena.wait() == 2 and "token is missing or wrong" in arena.err, arena.err
        print(arena.err, file=sys.stderr)


def _on_the_head() -> None:
    output_of("train", "game=mine.py", "run=run", "steps=1", "workers=0", *TINY)  # compiles once for all the nodes
    with Cluster() as cluster:
        cluster.start()
        cluster.add(2)
        cluster.add(3)
        figures = _train(cluster) | _hold_tournament(cluster)
        _refuse_a_wrong_token()
    print(json.dumps(figures))


if __name__ == "__main__":
    _on_the_head()
