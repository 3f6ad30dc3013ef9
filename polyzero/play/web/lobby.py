"""What the page may play: the listed games, and the game and the bot that the command line named.

A request picks among these by name. It can never name a file.
"""

import json
import random
import re
import secrets
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError, clip, suggest
from polyzero.kit.spec import FileText
from polyzero.play.levels import LEVELS, Level
from polyzero.play.opponent import Opponent
from polyzero.play.session import Session
from polyzero.play.web import deals, editions
from polyzero.runtime.catalog import built_in, game_names, open_game
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.runtime.options import declared_types
from polyzero.runtime.position import Position

_GAMES_KEPT, _SESSIONS_KEPT = 16, 8
_SAMPLE_MOVES = 14
_INPUT_KINDS = {bool: "switch", int: "number", float: "number", FileText: "lines"}


class Lobby:
    """`first` is the game that the page opens on, with `seats` (None for a person). Without it, people choose."""

    def __init__(
        self, first: Game | None, bot: PlayerSpec, level: Level, seats: Sequence[Level | None], seed: int | None
    ) -> None:
        self.first, self._bot, self._level, self._seats, self._seed = first, bot, level, seats, seed
        self.trouble = ""  # why the last edit of the game's file is not in force
        self._seed_is_secret, self._dealt = bool(first and first.has_secrets), 0
        self._levels = {**LEVELS, level.name: level}
        own = {first.name: str(first.path)} if first and (first.path or first.is_foreign) else {}
        self._sources = own | {name: name for name in game_names() if name not in own}
        self._launch = secrets.token_hex(8)
        self._sessions = deque[Session](maxlen=_SESSIONS_KEPT)
        self._open = lru_cache(_GAMES_KEPT)(self._open_afresh)
        self.opponent = lru_cache(_GAMES_KEPT // 4)(self._seat_opponent)  # each holds a search's memory

    def game(self, name: str, options: dict[str, Any]) -> Game:
        if name not in self._sources:
            nearest = suggest(clip(name), self._sources)
            raise UserError(f"{clip(name)} is not offered here. A game file is named on the command line. {nearest}")
        return self._open(name, json.dumps(options, sort_keys=True))

    def level(self, name: str) -> Level:
        if name not in self._levels:
            raise UserError(f"level={clip(name)}: there is no such level. {suggest(clip(name), self._levels)}")
        return self._levels[name]

    def level_in(self, player: str) -> str | None:
        """The level of a record's player, such as `shipped (club)`. It is None for one that was no bot at a table."""
        level = player.rpartition(" (")[2].removesuffix(")") if player.endswith(")") else ""
        return level if level in self._levels else self._level.name if level.endswith(" simulations") else None

    def session(self, game: Game, seed: int, moves: Sequence[str]) -> Session:
        """Replays only what the last session with this game and seed lacks."""
        known = next((old for old in self._sessions if old.game is game and old.position.seed == seed), None)
        session = (known or Session.start(game, seed)).following(moves)
        if known:
            self._sessions.remove(known)
        self._sessions.append(session)
        return session

    def edition(self, name: str) -> str:
        """Takes in any edit of the game's file, and says which text is in force. A broken file leaves the old one."""
        if not (self.first and self.first.path and name == self.first.name):
            return ""
        try:
            game, self.trouble = editions.reread(self.first), ""
        except UserError as error:
            game, self.trouble = self.first, f"The game's file has an error, so its earlier rules stay. {error}"
        if game is not self.first:
            self.first = game
            self._open.cache_clear()
        return editions.edition(game)

    def deal(self, game: Game, people: Sequence[int], seed: int | None = None, moves: Sequence[str] = ()) -> str:
        """Begins a game with secrets, and returns the handle that the page holds in place of its seed."""
        if seed is None and self._seed is not None and self._seed_is_secret:
            seed, self._dealt = self._seed + self._dealt, self._dealt + 1
        return deals.create(game, secrets.randbits(64) if seed is None else seed, people, moves)

    def dealt(self, game: Game, handle: str, moves: Sequence[str]) -> deals.Deal:
        """Only the number of `moves` counts. To compare their names would let the page guess at hidden ones."""
        return deals.read(game, handle, len(moves))

    def extend(self, handle: str, name: str) -> str:
        """Adds a move to a deal for good, and returns what the page may hold of it."""
        deals.extend(handle, name)
        return "?"

    def sample(self, name: str) -> Position:
        """A position for the game's picture. The rules run as plain Python, so that browsing compiles no game."""
        position, pick = Position.start(self.offered(name).uncompiled_twin()), random.Random(1)
        for _ in range(_SAMPLE_MOVES):
            if position.finished or (following := position.play(pick.choice(position.legal))).finished:
                break
            position = following
        return position

    def catalog(self) -> dict[str, Any]:
        """All that the page needs before a game starts."""
        games = [{"edition": self.edition(name), **entry(self.offered(name))} for name in self._sources]
        first = self.first and {"game": self.first.name, "seats": [seat and seat.name for seat in self._seats]}
        seed = None if self._seed is None or self._seed_is_secret else str(self._seed)
        options = self.first and [editions.chosen_options(self.first), self.first.swap]
        return {
            "launch": self._launch,
            "command": json.dumps([first, options, seed]),  # a tab keeps its game through a restart with the same one
            "games": games,
            "levels": list(self._levels),
            "level": self._level.name,
            "seed": seed,
            "first": first,
            "trouble": self.trouble,
        }

    def offered(self, name: str) -> Game:
        """A game with its default options, or with those of the command line."""
        return self.game(name, stated_options(self.first) if self.first and self.first.name == name else {})

    def _open_afresh(self, name: str, options: str) -> Game:
        if self.first and (self.first.path or self.first.is_foreign) and name == self.first.name:
            return self.first.variant(json.loads(options))  # all its variants share one edition
        return open_game(self._sources[name], json.loads(options), read_files=False)

    def _seat_opponent(self, game: Game) -> Opponent:
        return Opponent(game, self._bot, secrets.randbits(64) if self._seed is None else self._seed)


def stated_options(game: Game) -> dict[str, Any]:
    """Every option as JSON, the swap rule among them."""
    return {**GameId.of(game).options, "swap": game.swap}


def rule_book(game: Game) -> dict[str, Any]:
    """Its title and the paragraphs of its rules, which may depend on its options."""
    return {"title": game.title, "rules": [" ".join(paragraph.split()) for paragraph in game.description.split("\n\n")]}


def entry(game: Game) -> dict[str, Any]:
    """A game's card in the catalog."""
    kinds, meanings = {**declared_types(game.module), "swap": bool}, _meanings(game)
    options = stated_options(game)
    return {
        "name": game.name,
        **rule_book(game),
        "secret": game.has_secrets,
        "sides": game.seats,
        "options": options,
        "inputs": [
            {"name": name, "kind": _INPUT_KINDS.get(kinds[name], "text"), "meaning": meanings.get(name, "")}
            for name in options
            if name != "swap" or (game.players == 2 and not game.has_secrets)
        ],
    }


def _meanings(game: Game) -> dict[str, str]:
    """What each option means, from the comments in a built-in game's config."""
    config = built_in()[game.name].read_text("utf-8") if game.name in built_in() and not game.path else ""
    comments = dict(re.findall(r"^ +(\w+):.*? # *(.*)$", config, re.MULTILINE))
    return {**comments, "swap": "after the first turn, the second player may take over the first player's side"}
