"""The network in training: its loss, its optimizers, and the average of its weights that does the playing."""

import ctypes
import logging
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from polyzero.errors import UserError, clip
from polyzero.network.devices import arithmetic, autocast
from polyzero.network.model import Net, learned_tensors
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.training import optimizers
from polyzero.training.config import LearnerConfig
from polyzero.training.loss import ILLEGAL, LossBatch, by_action, own_terms
from polyzero.training.muon import Muon
from polyzero.training.own_code import OwnCode, blamed

log = logging.getLogger(__name__)

WARM_UP_STEPS = 50
_MOST_BAD_STEPS = 20


@contextmanager
def torch_restored() -> Iterator[None]:
    """Leave torch's threads and its random stream as they were. Gradients are on, whatever the caller has set."""
    threads = torch.get_num_threads()
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)


def _keep_freed_memory() -> None:
    """glibc hands every large tensor back to the system, and faulting it in again can take a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**28)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


class Learner:
    """Trains any net, with polyzero's loss and optimizers or those in the user's `code`."""

    _AVERAGED_EVERY = 1  # steps
    _AVERAGED_SHARE, _AVERAGED_STEPS = 0.03, 500  # the average spans this share of the run, up to so many steps

    def __init__(
        self,
        shape: Shape,
        config: LearnerConfig,
        device: torch.device,
        seed: int,
        code: OwnCode | None = None,
        precision: str = "auto",
    ) -> None:
        torch.set_num_threads(config.threads)
        torch.default_generator.manual_seed(seed)  # the CPU's alone, where the weights are drawn
        _keep_freed_memory()
        # Channels last is faster. But on MPS some in-place steps of an optimizer leave a weight that is not contiguous
        # unchanged, and a user's net may `view` what a convolution gives.
        layout = torch.contiguous_format if device.type == "mps" or shape.own else torch.channels_last
        self.net = Net(shape).to(device, memory_format=layout)  # type: ignore[call-overload]
        self.steps = 0
        self._config, self._device, self._code, self._bad_steps = config, device, code or {}, 0
        fast_on_cpu = device.type == "cpu" and not shape.own and torch.cpu._is_avx512_bf16_supported()
        self._dtype = torch.bfloat16 if precision == "auto" and fast_on_cpu else arithmetic(precision, device)
        # Small gradients would vanish in float16, so the loss is scaled up there.
        self._scaler = torch.amp.GradScaler(device.type, 2.0**12, enabled=self._dtype == torch.float16)
        self._parameters, self._more_state = list(self.net.parameters()), dict[str, Tensor]()
        self._optimizers = self._prepare()
        if own := self._code.get("optimizer"):
            weights = list((self.net.body if shape.own else self.net).named_parameters())
            with blamed({own.key: own}):
                optimizer = optimizers.own_optimizer(own, weights, config.rate)
            self._optimizers = {f"own-{type(optimizer).__name__}": optimizer}
        self._current = learned_tensors(self.net)
        self._average = {name: tensor.clone() for name, tensor in self._current.items()}

    @property
    def peak_rate(self) -> float:
        """Of the first group of weights."""
        return self._config.rate * next(iter(self._optimizers.values())).param_groups[0].get(optimizers.RATE_FACTOR, 1)

    def step(self, batch: Any, rate: float) -> dict[str, float]:
        """Learn from one batch at that share of the peak rate, and give its figures."""
        with blamed(self._code):
            loss, figures = self._loss(batch)
            self._update(loss, rate * self._config.rate * min(1, (self.steps + 1) / WARM_UP_STEPS))
        with torch.no_grad():  # in one copy, since each would wait for a GPU
            return dict(zip(figures, torch.stack(list(figures.values())).tolist(), strict=True))

    def precompile(self, game: Game) -> None:
        """Compile what is particular to this kind of net."""

    def weights(self) -> dict[str, np.ndarray]:
        """The averaged weights."""
        return {name: as_array(tensor) for name, tensor in self._average.items()}

    def playing_weights(self) -> dict[str, np.ndarray]:
        """Those that self-play gets."""
        return self.weights()

    def start_from(self, weights: dict[str, np.ndarray]) -> None:
        for tensors in (self._current, self._average):
            for name, tensor in tensors.items():
                tensor.copy_(torch.tensor(weights[name]))

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs, as flat named arrays."""
        tensors = {f"net/{name}": tensor for name, tensor in self._current.items()}
        tensors |= {f"average/{name}": tensor for name, tensor in self._average.items()}
        named = dict(self.net.named_parameters())
        for kind, optimizer in self._optimizers.items():
            tensors |= {f"{kind}/{key}": tensor for key, tensor in optimizers.state_of(optimizer, named).items()}
        return {name: as_array(tensor) for name, tensor in (tensors | self._more_state).items()}

    def restore(self, state: dict[str, np.ndarray], steps: int) -> None:
        if state and self.net.shape.own:
            self._require_same_weights(state)
        self.steps, named, unused = steps, dict(self.net.named_parameters()), set()
        for key, array in state.items():
            kind, _, name = key.partition("/")
            if key in self._more_state:
                self._more_state[key].copy_(torch.tensor(array))
            elif kind in self._optimizers:
                optimizers.restore(self._optimizers[kind], named, name, torch.tensor(array))
            elif kind in ("net", "average"):
                (self._current if kind == "net" else self._average)[name].copy_(torch.tensor(array))
            else:
                unused.add(kind)
        if unused:
            log.warning("The optimizer is no longer %s, so its state starts afresh.", " and ".join(sorted(unused)))

    def _require_same_weights(self, state: dict[str, np.ndarray]) -> None:
        stored = {(key.removeprefix("net/"), array.shape) for key, array in state.items() if key.startswith("net/")}
        if odd := stored ^ {(name, tuple(tensor.shape)) for name, tensor in self._current.items()}:
            names = ", ".join(sorted({name.removeprefix("body.") for name, _ in odd}))
            raise UserError(
                f"{self._code['net']} is not the net of this run: they differ in {clip(names, 200)}.\n"
                "Name a new run=, and add init= with this one to keep the weights that fit."
            )

    def _loss(self, batch: Any) -> tuple[Tensor, dict[str, Tensor]]:
        """Of a `replay.Batch`, with its figures by tag."""
        moves, policy, values = (torch.from_numpy(array).to(self._device) for array in batch[1:])
        if self.net.shape.scored:
            self._follow_scale(values)
        logits, predicted, *extra = self._predict(batch.observations)
        log_policy = logits.gather(1, moves.long()).float().masked_fill(policy < 0, ILLEGAL).log_softmax(1)
        terms = {
            "policy": -(policy.clamp(min=0) * log_policy).sum(1).mean(),
            "value": ((predicted - values) / self.net.value_scale).square().mean(),
        }
        weighted = terms | {"value": self._config.value_weight * terms["value"]}
        if own := self._code.get("loss"):
            seen = LossBatch(
                observations=torch.from_numpy(batch.observations).to(self._device),
                value_target=values,
                values=predicted,
                extra=tuple(extra),
                net=self.net.body if self.net.shape.own else self.net,
                terms=weighted,
                **by_action(logits.float(), moves, policy),
            )
            terms = weighted = own_terms(own, seen)
        loss = reduce(torch.add, weighted.values())
        with torch.no_grad():
            return loss, {f"loss/{name}": term for name, term in (terms | {"total": loss}).items()} | {
                "net/entropy": -(log_policy.exp() * log_policy).sum(1).mean(),
                "net/value_error": (predicted - values).abs().mean(),
            }

    def _follow_scale(self, values: Tensor) -> None:
        """Scores grow as the bot learns, and their mean and spread follow."""
        pace = max(0.002, 1 / (self.steps + 1))
        self.net.value_mean.lerp_(values.mean(), pace)
        self.net.value_scale.lerp_((values - self.net.value_mean).square().mean().sqrt() + 1e-12, pace)

    def _prepare(self) -> dict[str, torch.optim.Optimizer]:
        """Get ready to train `net`, and give its optimizers by name."""
        if self.net.shape.own:  # Muon is for hidden layers, and nothing tells which those are
            return {"adam": self._adam(self._parameters)}
        named = dict(self.net.named_parameters())
        inner = [name for name in named if name.endswith("weight") and "policy" not in name and "value" not in name]
        precision = torch.bfloat16 if self._dtype == torch.bfloat16 else torch.float32
        muon = Muon([named.pop(name) for name in inner], self._config.weight_decay, precision)
        return {"muon": muon, "adam": self._adam(list(named.values()))}

    def _adam(self, weights: list[nn.Parameter]) -> torch.optim.Optimizer:
        fused = self._device.type == "cpu" and all(weight.is_contiguous() for weight in weights)
        decay = self._config.weight_decay
        return torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=decay, foreach=not fused, fused=fused)

    def _predict(self, observations: np.ndarray) -> tuple[Tensor, ...]:
        with autocast(self._device, self._dtype):
            return self.net(torch.from_numpy(observations).to(self._device))

    def _descend(self, loss: Tensor, rate: float) -> bool:
        """Take a step against the loss's gradient, unless that is not finite."""
        self._scaler.scale(loss).backward()
        for optimizer in self._optimizers.values():
            self._scaler.unscale_(optimizer)
        self._scaler.update()
        finite = bool(nn.utils.clip_grad_norm_(self._parameters, 4.0, foreach=self._device.type != "mps").isfinite())
        if finite:
            self._step_optimizers(rate)
        return finite

    def _step_optimizers(self, rate: float) -> None:
        for optimizer in self._optimizers.values():
            for group in optimizer.param_groups:
                group["lr"] = rate * group.get(optimizers.RATE_FACTOR, 1)
            optimizer.step()

    def _update(self, loss: Tensor, rate: float) -> None:
        """A step that is not finite is dropped, so the weights stay finite."""
        for weight in self._parameters:
            weight.grad = None
        if not self._descend(loss, rate):
            self._bad_steps += 1
            if self._bad_steps > _MOST_BAD_STEPS:
                raise UserError(
                    "the loss is no longer a finite number, so training stopped at its last checkpoint. "
                    "Lower learner.rate, or run `polyzero check` on the game."
                )
            return
        self.steps, self._bad_steps = self.steps + 1, 0
        if self.steps % self._AVERAGED_EVERY == 0 or self.steps < self._AVERAGED_EVERY:
            pace = self._AVERAGED_EVERY / min(1 + self._AVERAGED_SHARE * self.steps, self._AVERAGED_STEPS)
            real = [name for name, tensor in self._current.items() if tensor.is_floating_point()]
            torch._foreach_lerp_([self._average[n] for n in real], [self._current[n] for n in real], min(pace, 1))
            for name in self._current.keys() - real:  # such as a count of batches
                self._average[name].copy_(self._current[name])


def as_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy(order="C")
