"""The bot file: an ONNX model whose metadata holds, as JSON, all else that it takes to play."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from polyzero.errors import UserError, clip
from polyzero.files import read_bytes
from polyzero.network.kinds import KINDS, OWN
from polyzero.network.onnx_network import OnnxNetwork
from polyzero.network.patterns.layout import Design
from polyzero.network.shape import Shape
from polyzero.paths import user_path
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId

FORMAT = 1
MAX_BYTES = 2**29
MAX_METADATA_LETTERS = 2**20
_LARGEST_OUTPUT = 1e18  # the search adds outputs up in float32
_KEY = "polyzero"
_APART_FROM_THE_BOARD = ("planes", "numbers", "players", "per_cell", "per_pair", "other")


@dataclass(frozen=True)
class BotInfo:
    game: GameId
    kind: str  # of network, with its size
    blocks: int
    width: int
    sims: int  # the search's defaults
    exploration: float
    discount: float
    origin: dict[str, Any] = field(default_factory=dict)  # for people: the command, the time that it took and so on
    design: Design | None = None  # of a pattern net
    keys: dict[str, Any] = field(default_factory=dict)  # that a user's own net was built with

    def metadata(self) -> dict[str, str]:
        net: dict[str, Any] = {"kind": self.kind, "blocks": self.blocks, "width": self.width}
        net |= {"design": self.design.to_json()} if self.design else {}
        net |= {"keys": self.keys} if self.kind == OWN else {}
        search = {"sims": self.sims, "exploration": self.exploration, "discount": self.discount}
        whole = {"format": FORMAT, "game": self.game.to_json(), "net": net, "search": search, "origin": self.origin}
        return {_KEY: json.dumps(whole)}

    @property
    def effort(self) -> dict[str, float]:
        """The origin's counts, summed with those of the bots that it started from."""
        totals, origin = dict[str, float](), self.origin
        while isinstance(origin, dict):
            for name in ("steps", "games", "seconds", "cpu_seconds"):
                if isinstance(count := origin.get(name), int | float) and 0 <= count < 1e18:
                    totals[name] = totals.get(name, 0) + count
            origin = origin.get("init")  # type: ignore[assignment]
        return totals

    def shape(self, game: Game) -> Shape:
        return Shape.of(game, self.kind, self.blocks, self.width, self.design)


@dataclass(frozen=True)
class BotFile:
    """A bot file that has been read and checked. Nothing in it is ever run but the network."""

    label: str  # as the user named it, such as `bot=runs/bug`
    model: bytes
    info: BotInfo
    network: OnnxNetwork

    @classmethod
    def read(cls, key: str, path: str | Path) -> "BotFile":
        if (file := user_path(key, path)).is_file() and file.stat().st_size > MAX_BYTES:  # known without reading it
            raise UserError(f"{key}={path}: the file is larger than the limit of {MAX_BYTES:,} bytes.")
        return cls.parse(f"{key}={path}", read_bytes(key, path, MAX_BYTES))

    @classmethod
    def parse(cls, label: str, model: bytes) -> "BotFile":
        try:
            network = OnnxNetwork(model)
            text = network.session.get_modelmeta().custom_metadata_map.get(_KEY)
        except Exception:  # ONNX Runtime's errors share no narrower base
            raise UserError(
                f"{label}: this is not a whole ONNX model. It may be cut off, or another kind of file."
            ) from None
        if text is None:
            raise UserError(f"{label}: this is an ONNX model, but not a polyzero bot.")
        if len(text) > MAX_METADATA_LETTERS:
            raise UserError(f"{label}: its description is longer than the limit of {MAX_METADATA_LETTERS:,} letters.")
        try:
            return cls(label, model, _parse_info(label, json.loads(text)), network)
        except UserError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UserError(f"{label}: the bot's description is damaged ({clip(error)}).") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return BotFile.parse, (self.label, self.model)

    def require_fit(self, game: Game) -> None:
        """Refuse a game that this bot was not trained for."""
        if differences := self.info.game.differences(game):
            raise UserError(f"{self.label}: this bot was trained for {'; '.join(differences)}.")
        answers = self._run(np.zeros((1, game.observation_size), np.float32))
        found = [(getattr(answer, "dtype", None), getattr(answer, "shape", None)) for answer in answers]
        if found != [(np.float32, (1, game.actions)), (np.float32, (1, game.players))]:
            raise UserError(f"{self.label}: the network's inputs and outputs do not fit {game.name}.")

    def shape_to_start(self, game: Game) -> Shape:
        """The shape of this network, if its weights can start one for `game`, whose board may differ."""
        own = self.info.game
        own_game = game.variant({**own.options, "swap": own.swap}) if own.digest and game.path else own.load()
        old, new = self.info.shape(own_game), self.info.shape(game)
        if any(getattr(old, size) != getattr(new, size) for size in _APART_FROM_THE_BOARD):
            raise UserError(
                f"{self.label}: it plays {self.info.game.name}, whose observations or moves differ from this game's."
            )
        return old

    def weights(self) -> dict[str, np.ndarray]:
        """By their names in torch."""
        import onnx

        stored = onnx.load_from_string(self.model).graph.initializer
        return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in stored if not tensor.external_data}

    def evaluate(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network as a `Network` whose answers are safe to give to compiled code."""
        logits, values = self._run(observations)
        if not all(np.abs(answer).max(initial=0) <= _LARGEST_OUTPUT for answer in (logits, values)):
            raise UserError(f"{self.label}: the network answers with numbers that are huge or not finite.")
        return logits, values

    def _run(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        try:
            return self.network(observations)
        except Exception as error:
            raise UserError(f"{self.label}: the network fails on this game ({clip(error, 300)}).") from None


def _parse_info(label: str, data: Any) -> BotInfo:
    if data["format"] > FORMAT:
        raise UserError(f"{label}: this bot has format {clip(data['format'])}, newer than this polyzero. Upgrade it.")
    net, search = data["net"], data["search"]
    if net["kind"] not in (*KINDS, OWN) or not isinstance(data["origin"], dict):
        raise ValueError("its network or origin is of an unknown kind")
    return BotInfo(
        game=GameId.from_json(data["game"]),
        kind=net["kind"],
        blocks=int(_within(net, "blocks", 0, 64)),
        width=int(_within(net, "width", 1, 4096)),
        sims=int(_within(search, "sims", 0, 100_000)),
        exploration=_within(search, "exploration", 0, 100),
        discount=_within(search, "discount", 0, 1),
        origin=data["origin"],
        design=Design.from_json(net["design"]) if net["kind"] == "patterns" else None,
        keys=dict(net.get("keys", {})),
    )


def _within(group: dict[str, Any], name: str, low: float, high: float) -> float:
    if not low <= group[name] <= high:
        raise ValueError(f"{name} is out of range")
    return float(group[name])
