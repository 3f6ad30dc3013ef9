"""What a measurement ran on."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from polyzero.cluster import cores

_LIBRARIES = ("numba", "onnxruntime", "torch", "ray")
_INSTRUCTIONS = ("avx2", "avx512f", "avx512_bf16", "asimd")  # those that decide a network's speed


def hardware() -> dict[str, Any]:
    """`load` is how many processes wanted a core over the last minute, this one included."""
    cpu = _linux_cpu()
    flags = cpu.get("flags", cpu.get("Features", "")).split()
    return {
        "cpu": cpu.get("model name") or platform.processor() or platform.machine(),
        "instructions": [name for name in _INSTRUCTIONS if name in flags],
        "cores": cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        "load": round(psutil.getloadavg()[0], 1),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
    }


def in_words(machine: dict[str, Any]) -> str:
    cpu = " ".join([machine["cpu"], *machine["instructions"]])
    versions = ", ".join(f"{name} {number}" for name, number in machine["versions"].items())
    return f"{cpu}, {machine['cores']} cores at load {machine['load']}, {machine['memory_gb']} GB; {versions}"


def _linux_cpu() -> dict[str, str]:
    path = Path("/proc/cpuinfo")
    lines = [line.partition(":") for line in path.read_text().splitlines()] if path.exists() else []
    return {key.strip(): value.strip() for key, _, value in lines}
