"""Builds a user's own net, and holds it to its contract before any time is spent on it."""

import copy
import sys
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import cloudpickle
import numpy as np
import torch
from torch import Tensor, nn

from polyzero.envs import scattered
from polyzero.errors import UserError, clip
from polyzero.network.export import Exporter
from polyzero.network.kinds import OWN
from polyzero.network.model import Net, learned_tensors
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.training.own_code import OwnPart, blamed, is_users

_TRIED_BATCHES = (1, 7)  # neither is the size that the exporter traces with


class _Copies:
    """Gives copies of one module, so that they share all that `build` drew at random."""

    def __init__(self, module: nn.Module, label: str) -> None:
        self._module, self._label = module, label

    def __call__(self) -> nn.Module:
        return copy.deepcopy(self._module)

    def __deepcopy__(self, memo: Any) -> "_Copies":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine lacks the user's files, so their classes travel whole."""
        homes = {sys.modules.get(kind.__module__) for layer in self._module.modules() for kind in type(layer).__mro__}
        with ExitStack() as stack:
            for home in homes:
                if home and is_users(getattr(home, "__file__", None) or ""):
                    cloudpickle.register_pickle_by_value(home)
                    stack.callback(cloudpickle.unregister_pickle_by_value, home)
            try:
                return _unpickled, (cloudpickle.dumps(self._module), self._label)
            except Exception as error:
                raise UserError(f"{self._label}: it cannot be sent to an inference server ({clip(error)}).") from None


def _unpickled(module: bytes, label: str) -> _Copies:
    return _Copies(cloudpickle.loads(module), label)


def own_shape(part: OwnPart, game: Game, seed: int) -> Shape:
    """The shape of the net that `part` builds from that seed. One that could not become a bot is refused."""
    torch.default_generator.manual_seed(seed)
    observations = scattered(game, max(_TRIED_BATCHES), seed=0).observe()
    with blamed({"net": part}):
        module = part(game.layout)
        if not isinstance(module, nn.Module):
            raise UserError(f"{part}: build must return an nn.Module, and it gave {clip(type(module).__name__)}.")
        with torch.no_grad():
            _require_fit(part, game, module.cpu().eval()(torch.tensor(observations)), len(observations))
        if {weight.dtype for weight in module.parameters() if weight.requires_grad} != {torch.float32}:
            raise UserError(f"{part}: it needs weights to train, all in float32. precision= sets the arithmetic.")
        shape = replace(Shape.of(game, OWN, 0, 1), own=_Copies(module.train(), str(part)))
        _require_exportable(part, shape, observations)
    return shape


def _require_fit(part: OwnPart, game: Game, outputs: Any, batch: int) -> None:
    listed = outputs[:2] if isinstance(outputs, tuple | list) else [outputs]
    found = [list(output.shape) if isinstance(output, Tensor) else type(output).__name__ for output in listed]
    if found != [[batch, game.actions], [batch, game.players]]:
        raise UserError(
            f"{part}: for {batch} observations it must return logits [{batch}, {game.actions}] and values "
            f"[{batch}, {game.players}]. It gave {' and '.join(map(str, found))}."
        )


@torch.no_grad()
def _require_exportable(part: OwnPart, shape: Shape, observations: np.ndarray) -> None:
    """A trace keeps one path through Python. Other weights, inputs and batch sizes show if there are more."""
    net = Net(shape).eval()
    for weight in net.parameters():
        weight.add_(torch.randn_like(weight), alpha=0.02)
    try:
        network = OnnxNetwork(Exporter(shape)({name: t.numpy() for name, t in learned_tensors(net).items()}, {}))
        answers = [network(observations[:size]) for size in _TRIED_BATCHES]
    except Exception as error:  # neither torch's errors nor ONNX Runtime's share a narrower base
        raise UserError(f"{part}: ONNX cannot hold it, for a batch of any size ({clip(error, 300)}).") from error
    for size, found in zip(_TRIED_BATCHES, answers, strict=True):
        for theirs, ours in zip(found, net(torch.tensor(observations[:size])), strict=True):
            if not ours.isfinite().all():
                raise UserError(f"{part}: its outputs are not all finite. Leave illegal moves unmasked.")
            if theirs.shape != ours.shape or not np.allclose(theirs, ours, atol=1e-3 * max(ours.abs().max().item(), 1)):
                raise UserError(
                    f"{part}: it answers differently once exported to ONNX. Its forward must not draw at random in "
                    "eval mode, nor turn a tensor or the batch's size into a Python value, as `if` and `len` do."
                )
