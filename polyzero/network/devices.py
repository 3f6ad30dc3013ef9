"""Where torch computes, and in what precision."""

import torch

from polyzero.errors import UserError, clip


def torch_device(name: str, key: str = "device") -> torch.device:
    """The device that a user named with `key=name`, if this machine has it."""
    try:
        device = torch.device("cpu" if name == "torch" else name)
        if device.type in ("cpu", "cuda", "mps"):
            return torch.zeros(1, device=device).device
    except (RuntimeError, AssertionError):
        pass
    raise UserError(f"{key}={clip(name)}: torch has no such device here. Did you mean cpu? Others are cuda and mps.")


def arithmetic(precision: str, device: torch.device) -> torch.dtype:
    """The type of a net's matrix products. `auto` is 16 bits on CUDA, with float32's range where the card has that."""
    if precision != "auto":
        return getattr(torch, precision)
    if device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float16


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """Mixed precision: the weights stay in float32."""
    mixed = dtype != torch.float32
    return torch.autocast(device.type, dtype if mixed else None, enabled=mixed)
