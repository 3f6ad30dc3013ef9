"""What runs behind the page in the file: the server's own `Api`, over a lobby of one game."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from polyzero import errors
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.network.bot_file import BotFile
from polyzero.play.levels import DEFAULT
from polyzero.play.opponent import Opponent
from polyzero.play.web.api import Api, Json, refusal
from polyzero.play.web.deals import Deal
from polyzero.play.web.lobby import Lobby, rule_book, stated_options
from polyzero.runtime import driver, records
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.position import Position
from polyzero.search import searcher
from polyzero.standalone.hooks import SHOWING

#: A search's limit in a browser. While the trees grow they take up to four times this, and a phone closes a greedy tab.
SEARCH_BYTES = 2**27


class OneGame(Lobby):
    """Its options are fixed, since its rules were compiled for them.

    It has nowhere to keep a secret, so the page holds the true seed and moves, and only never shows them.
    """

    def __init__(self, game: Game, bot: PlayerSpec) -> None:
        super().__init__(game, bot, DEFAULT, [None, *[DEFAULT] * (game.players - 1)], None)
        self._game, self._sources, self._opponent = game, {game.name: game.name}, Opponent(game, bot)
        self.opponent = self._seated  # type: ignore[assignment]
        self._edition = hashlib.sha256(json.dumps(GameId.of(game).to_json()).encode()).hexdigest()[:16]
        self._catalog: Json = super().catalog() | {"launch": self._edition}
        self._catalog["games"][0]["inputs"] = []

    def game(self, name: str, options: dict[str, Any]) -> Game:
        own = stated_options(self._game)
        if name != self._game.name or any(value != own.get(key) for key, value in options.items()):
            raise UserError(f"this file plays only {self._game.name}, with the options that it was made with.")
        return self._game

    def catalog(self) -> dict[str, Any]:
        return self._catalog

    def edition(self, name: str) -> str:
        """A browser may have kept games from another file of the same name."""
        return self._edition

    def deal(self, game: Game, people: Sequence[int], seed: int | None = None, moves: Sequence[str] = ()) -> str:
        return str(np.random.default_rng().integers(2**53) if seed is None else seed)

    def dealt(self, game: Game, handle: str, moves: Sequence[str]) -> Deal:
        return Deal(int(handle), tuple(range(game.players)), tuple(moves))

    def extend(self, handle: str, name: str) -> str:
        return name

    def sample(self, name: str) -> Position:
        return Position.start(self._game)

    def _seated(self, game: Game) -> Opponent:
        return self._opponent


class Backend:
    def __init__(self, game: Game, bot: PlayerSpec) -> None:
        self._game, self._bot_file, self._lobby = game, bot.bot, OneGame(game, bot)
        self._api = Api(self._lobby)

    def answer(self, question: str, body: Json) -> Json:
        """As the server would."""
        try:
            return self._api.answer(question, body)
        except UserError as error:
            return refusal(error)

    def stand_ins(self) -> list[tuple[Any, Any]]:
        """What only Python can do, and what travels in its place."""
        game, book = self._game, rule_book(self._game)
        hooks = {name: game.hook(name) for name in SHOWING} | dict.fromkeys(filter(game.hook, driver.HOOKS), _compiled)
        options = SimpleNamespace(_field_defaults=game.module.Options._field_defaults if game.options else {})
        staying = (Game.__init__, Game.variant, Game.build_engine, GameId.load, BotFile.parse, self._bot_file)
        replaced = [getattr(Lobby, name, None) for name, method in vars(OneGame).items() if callable(method)]
        return [
            (game.module, SimpleNamespace(**hooks, Options=options)),
            *([(game.snapshot, SimpleNamespace(digests=game.snapshot.digests))] if game.snapshot else []),
            (rule_book, lambda _: book),
            (searcher.MAX_BYTES, SEARCH_BYTES),
            (Game.blamed, _unblamed),
            (self._api._lock, contextlib.nullcontext()),
            (records.parse_records, _one_record),
            (errors.suggest, _no_suggestion),
            *((each, None) for each in (*staying, *replaced) if each),
        ]


def _compiled() -> None:
    """Stands for a function of the rules, of which Python only asks whether it is there."""


def _unblamed(game: Game) -> Any:
    return contextlib.nullcontext()


def _one_record(where: str, text: str, game: Game | None = None) -> Iterator[records.Record]:
    yield records.Record.parse(text)


def _no_suggestion(given: str, choices: Any) -> str:
    return ""
