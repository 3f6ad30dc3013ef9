"""Every address that polyzero and its children use, as strace sees it, in a namespace with no way out."""

import re
import shutil
import subprocess
import sys
from ipaddress import ip_address

import pytest
from drills.processes import TINY, output_of

APART = ("unshare", "--map-root-user", "--net")
#: A second address, so that there is more than loopback to pick by mistake.
NETWORK = "ip link set lo up; ip link add hub type bridge; ip address add 10.77.0.1/24 dev hub; ip link set hub up"
SCRIPT = f"""
import io, sys
from polyzero.cli.main import main
main(["train", "game=tic_tac_toe", "run=run", "steps=20", "workers=1", *{TINY}])
sys.stdin = io.StringIO("b2\\nquit\\n")
main(["play", "bot=run", "ui=terminal", "sims=8"])
main(["report", "bot=run", "minutes=0.05"])
"""


def test_training_playing_and_reporting_use_loopback_alone(tmp_path):
    if not all(map(shutil.which, ("unshare", "strace", "ip"))) or subprocess.run([*APART, "true"]).returncode:
        pytest.skip("needs strace and network namespaces")
    trace = (
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        "calls",
        "-e",
        "trace=bind,connect,sendto,sendmsg,sendmmsg",
        "-s",
        "0",
    )
    program = (*APART, "sh", "-ec", f'{NETWORK}; exec "$@"', "sh", *trace, sys.executable)
    output_of("-c", SCRIPT, program=program, cwd=tmp_path)
    assert (tmp_path / "report.html").exists()
    calls = re.findall(
        r'(\w+)\(\d+,.*?htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"(.+?)"', (tmp_path / "calls").read_text()
    )
    assert {"bind", "connect"} <= {call for call, _, _ in calls}
    assert {call for call in calls if not ip_address(call[2].removeprefix("::ffff:")).is_loopback} == set()
