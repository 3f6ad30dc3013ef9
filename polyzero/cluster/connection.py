"""Starts a private Ray, or joins a cluster."""

import faulthandler
import logging
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from polyzero import signals
from polyzero.cluster import janitor
from polyzero.errors import UserError, clip
from polyzero.files import cache_folder

_OBJECT_STORE_BYTES = 2**28
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_TOKEN = secrets.token_hex(32)  # Ray reads its token once in a process
_SCRATCH_PREFIX = "pz-ray-"
_LONGEST_TEMP_PATH = 22  # Ray's sockets lie some 80 characters further down, and a socket's path has at most 103
#: Ray asks cloud metadata addresses which cloud it is on, unless this file is in the home folder.
_NO_PROBE = "ray_bootstrap_config.yaml"


def cores() -> int:
    """The cores that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1


@contextmanager
def connect(address: str | None, workers: int | None) -> Iterator[None]:
    """Join the cluster at `address`, or start a private Ray for `workers` that touches nothing but loopback."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_DISABLE_FAILURE_SIGNAL_HANDLER="1")
    if address:
        _require_joinable(address)
    else:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    # Started from a thread that is deaf to Ctrl-C and SIGTERM, Ray leaves our handlers alone, and its processes are
    # deaf too, so they outlast the last save. Linux kills them when that thread ends, however it ends.
    with ExitStack() as stack:
        try:
            scratch = None if address else stack.enter_context(_scratch_folder())
            thread = stack.enter_context(ThreadPoolExecutor(1, initializer=signals.deafen_thread))
            if scratch and os.name == "posix":  # Windows ends a process's descendants with it
                stack.enter_context(thread.submit(_janitor, scratch).result())
            stack.callback(lambda: thread.submit(_stop).result())
            if scratch:
                thread.submit(_start, scratch, workers or cores()).result()
            else:
                thread.submit(_init, address).result()
        except Exception as error:  # Ray's have no common base
            raise UserError(_refusal(address, error)) from None
        try:
            yield
        except ray.exceptions.RayError as error:
            raise UserError(f"Ray stopped working ({clip(error, 200)}). What was saved is whole.") from None


def _janitor(scratch: Path) -> subprocess.Popen[bytes]:
    command, nowhere = [sys.executable, "-P", janitor.__file__, str(scratch)], subprocess.DEVNULL
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, process_group=0)


def _start(scratch: Path, workers: int) -> None:
    private = {"HOME": str(scratch), "USERPROFILE": str(scratch), "PYTHONUSERBASE": site.getuserbase()}
    private |= {"POLYZERO_CACHE": str(cache_folder().absolute()), "RAY_AUTH_TOKEN": _TOKEN}
    # Ray runs its workers at niceness 15, where any other busy program starves them.
    private["RAY_worker_niceness"] = os.environ.get("RAY_worker_niceness", "0")  # noqa: SIM112 (Ray's spelling)
    with _environment(private | _ONE_THREAD):
        sizes = {"num_cpus": workers, "object_store_memory": _OBJECT_STORE_BYTES}
        _init("local", include_dashboard=False, _temp_dir=str(scratch), **sizes)


def _init(address: str | None, **options: Any) -> None:
    import ray

    dumping = faulthandler.is_enabled()
    ray._private.worker._worker_logs_enabled = False  # the pool reports a lost worker in one line, and Ray in twenty
    ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    if not dumping:
        faulthandler.disable()


def _stop() -> None:
    """Ray would ask each of its deaf processes to end, and wait a second for each. They hold nothing, so kill them."""
    import ray

    node, ray._private.worker._global_node = ray._private.worker._global_node, None
    ray.shutdown()
    if node and node.is_head():
        node.kill_all_processes(check_alive=False, allow_graceful=False, wait=True)


def _require_joinable(address: str) -> None:
    """Ray itself retries each of these mistakes for a minute or more."""
    given, (host, _, port) = f"ray.address={clip(address)}", address.rpartition(":")
    if address != "auto":
        if not host or "/" in host or not port.isdecimal() or len(port) > 5 or int(port) > 65535:
            raise UserError(f"{given}: must be the head's HOST:PORT, or auto. Leave it out to use this machine alone.")
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, ValueError) as error:
            raise UserError(f"{given}: nothing answers there ({clip(error)}).") from None
    if not any(process.info["name"] in ("raylet", "raylet.exe") for process in psutil.process_iter(["name"])):
        raise UserError(f"{given}: this machine is no node of a cluster. Run this on the head, or `ray start` here.")


def _refusal(address: str | None, error: Exception) -> str:
    if not address:
        return f"Ray did not start ({clip(error, 200)}). workers=0 does without it."
    if type(error).__name__ == "AuthenticationError":
        cause = "the token is missing or wrong. Put the cluster's in ~/.ray/auth_token, or in RAY_AUTH_TOKEN"
    else:
        cause = clip(error, 300)
    return f"ray.address={clip(address)}: cannot join that cluster: {cause}."


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Ray's home, logs and sockets. One that outlived its janitor, as in a power cut, is removed now."""
    temp = Path(tempfile.gettempdir())
    if os.name == "posix" and len(bytes(temp)) > _LONGEST_TEMP_PATH:
        temp = Path("/tmp")
    for marker in list(temp.glob(f"{_SCRATCH_PREFIX}*/{_NO_PROBE}")):  # written only once the lock is held
        with suppress(OSError):
            with FileLock(marker.with_name("lock"), blocking=False):
                pass
            shutil.rmtree(marker.parent)
    folder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=temp))
    try:
        with FileLock(folder / "lock"):
            (folder / _NO_PROBE).write_text("{}")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
