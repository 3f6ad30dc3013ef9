"""Inference servers: each holds the net on one device, and evaluates the leaves of many workers in one batch."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from polyzero.cluster import Service
from polyzero.network.onnx_network import Network
from polyzero.network.shape import Shape
from polyzero.runtime.game import Game
from polyzero.search.evaluators import Batched, Evaluator

Answer = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Servers:
    """The servers that a run asks for."""

    count: int
    gpus: float  # that Ray gives to each
    shape: Shape
    device: str
    precision: str

    def build(self) -> "Server":
        from polyzero.network.model import TorchNetwork

        network = TorchNetwork(self.shape, {}, self.device, self.precision)
        return Server(network, network.load)


class Server:
    """The requests that come in while the device is busy make up the next batch, so none waits on a timer."""

    def __init__(self, network: Network, load: Callable[[dict[str, np.ndarray]], None]) -> None:
        self._network, self._load, self._version = network, load, -1
        self._waiting: list[tuple[np.ndarray, Future[Answer]]] = []
        self._device, self._queue = threading.Lock(), threading.Lock()

    def load(self, version: int, tensors: dict[str, np.ndarray]) -> None:
        """Take these weights, unless it has newer ones."""
        with self._device:
            if version > self._version:
                self._load(tensors)
                self._version = version

    def evaluate(self, version: int, observations: np.ndarray) -> Answer | None:
        """With weights of that version or newer. None asks for them."""
        if version > self._version:
            return None
        answer = Future[Answer]()
        with self._queue:
            self._waiting.append((observations, answer))
        with self._device:
            if not answer.done():
                self._answer_all()
        return answer.result()

    def _answer_all(self) -> None:
        with self._queue:
            requests, self._waiting = self._waiting, []
        try:
            outputs = self._network(np.concatenate([observations for observations, _ in requests]))
        except Exception as error:
            for _, answer in requests:
                answer.set_exception(error)
            return
        ends = np.cumsum([len(observations) for observations, _ in requests])[:-1]
        for (_, answer), logits, values in zip(requests, *(np.split(output, ends) for output in outputs), strict=True):
            answer.set_result((logits, values))


@dataclass(frozen=True)
class ServedWeights:
    """What a worker gets in place of `Weights`. The tensors stay in Ray's store until a server needs them."""

    version: int
    tensors: Any  # from `Pool.share`
    services: Sequence[Service]

    def evaluator(self, game: Game) -> Evaluator:
        turns = count(os.getpid())  # workers go round the servers, and out of step

        def network(observations: np.ndarray) -> Answer:
            service = self.services[next(turns) % len(self.services)]
            while (answer := service.call("evaluate", self.version, observations)) is None:
                service.call("load", self.version, self.tensors)
            return answer[0].copy(), answer[1].copy()  # Ray's arrays are read-only, which numba would compile anew for

        return Batched(game, network)
