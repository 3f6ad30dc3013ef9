"""Starts a private Ray, or joins a cluster."""

import faulthandler
import logging
import math
import os
import secrets
import shutil
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
from filelock import FileLock

from polyzero import janitor, signals
from polyzero.children import guardian
from polyzero.cluster.machine import cores
from polyzero.environment import environment
from polyzero.errors import UserError, clip
from polyzero.files import cache_folder

_OBJECT_STORE_BYTES = 2**28
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_TOKEN = secrets.token_hex(32)  # Ray reads its token once in a process
_SCRATCH_PREFIX = "pz-ray-"
_LONGEST_TEMP_PATH = 22  # Ray's sockets lie some 80 characters further down, and a socket's path has at most 103
#: Ray asks cloud metadata addresses which cloud it is on, unless this file is in the home folder.
_NO_PROBE = "ray_bootstrap_config.yaml"


@contextmanager
def connect(address: str | None, workers: int | None, gpus: float = 0) -> Iterator[bool]:
    """Join the cluster at `address`, or start a private Ray for `workers` and `gpus`, which keeps to loopback.

    A program that has started Ray itself keeps it, and the workers run there. This gives whether that is so.
    """
    if address:
        _require_joinable(address)
    with environment(RAY_USAGE_STATS_ENABLED="0", RAY_DISABLE_FAILURE_SIGNAL_HANDLER="1"):
        with patch.object(sys, "excepthook", sys.excepthook):  # Ray sets its own as it is imported
            import ray
        borrowed = ray.is_initialized()
        if address and borrowed:
            raise UserError(f"ray.address={clip(address)}: this program has started Ray already. Leave the key out.")
        with nullcontext() if borrowed else _session(address, workers or cores(), gpus):
            try:
                yield borrowed
            except ray.exceptions.RayError as error:
                raise UserError(f"Ray stopped working ({clip(error, 200)}). What was saved is whole.") from None


@contextmanager
def _session(address: str | None, workers: int, gpus: float) -> Iterator[None]:
    """Started from a thread that is deaf to Ctrl-C and SIGTERM, Ray leaves our handlers alone.

    Its processes are deaf too, so they outlast the last save. Linux kills them when that thread ends, however it ends.
    """
    from ray._private import ray_constants

    with ExitStack() as stack:
        # Ray reads these from the environment once, as it is imported, which may have been before. Under `uv run` it
        # would copy the current folder to each worker, and have uv build an environment there.
        switches = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": False} | ({} if address else {"ENABLE_RAY_CLUSTER": False})
        stack.enter_context(patch.multiple(ray_constants, **switches))  # type: ignore[call-overload]
        try:
            scratch = None if address else stack.enter_context(_scratch_folder())
            thread = stack.enter_context(ThreadPoolExecutor(1, initializer=signals.deafen_thread))
            if scratch and os.name == "posix":  # Windows ends a process's descendants with it
                stack.enter_context(guardian(janitor.clean, str(scratch)))
            stack.callback(lambda: thread.submit(_stop).result())
            if scratch:
                thread.submit(_start, scratch, workers, gpus).result()
            else:
                thread.submit(_init, address).result()
        except Exception as error:  # Ray's have no common base
            raise UserError(_refusal(address, error)) from None
        yield


def _start(scratch: Path, workers: int, gpus: float) -> None:
    private = {"HOME": str(scratch), "USERPROFILE": str(scratch), "PYTHONUSERBASE": site.getuserbase()}
    private |= {"POLYZERO_CACHE": str(cache_folder().absolute()), "RAY_AUTH_TOKEN": _TOKEN}
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Ray runs its workers at niceness 15, where any other busy program starves them.
    private["RAY_worker_niceness"] = os.environ.get("RAY_worker_niceness", "0")  # noqa: SIM112 (Ray's spelling)
    with _environment(private | _ONE_THREAD):
        sizes = {"num_cpus": workers, "num_gpus": math.ceil(gpus), "object_store_memory": _OBJECT_STORE_BYTES}
        _init("local", include_dashboard=False, _temp_dir=str(scratch), **sizes)


def _init(address: str | None, **options: Any) -> None:
    import ray

    dumping = faulthandler.is_enabled()
    ray._private.worker._worker_logs_enabled = False  # the pool reports a lost worker in one line, and Ray in twenty
    ray.init(address, job_config=_job_config(), logging_level=logging.CRITICAL, log_to_driver=False, **options)
    if not dumping:
        faulthandler.disable()


def _job_config() -> Any:
    """Ray would have workers import from the current folder first, where any file can stand in for a library."""
    from ray.job_config import JobConfig

    home = str(Path(__file__).parents[2])
    installed = home in (*site.getsitepackages(), site.getusersitepackages())

    class OurPathOnly(JobConfig):
        def _serialize(self) -> bytes:
            self._py_driver_sys_path = [] if installed else [home]
            return super()._serialize()

    return OurPathOnly()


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
    """Only these are put back. What Ray sets as it starts must last until it stops."""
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
