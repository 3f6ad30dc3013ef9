"""One position of one game, for code that works a move at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from types import SimpleNamespace

import numpy as np

from polyzero.errors import UserError, clip, require_range, suggest
from polyzero.jit.random import streams
from polyzero.kit.moves import NamedMoves
from polyzero.runtime import batch, secrets
from polyzero.runtime.game import Game
from polyzero.runtime.plain import unpack

MAX_PERFT_DEPTH = 64
_BLOCK = 128  # moves


@dataclass(frozen=True, eq=False, repr=False)
class Position:
    """Positions never change: `play` returns the next. The seed and the moves fix a game, chance included."""

    game: Game
    seed: int
    recent: tuple[int, ...]  # the moves played since those in `earlier`
    legal: tuple[int, ...]
    state: np.ndarray  # [bytes]
    stream: np.ndarray  # [1]: the real game's chance, which no player is shown
    earlier: tuple[tuple[int, ...], ...] = ()  # full blocks of moves, which the positions of a long game share
    viewer: int | None = None  # if this is only a seat's view of a position

    def __repr__(self) -> str:
        return f"Position(game={self.game!r}, seed={self.seed}, moves={self.moves})"

    @classmethod
    def start(cls, game: Game, seed: int = 0) -> "Position":
        require_range("seed", seed, 0, 2**64 - 1)
        state, stream = np.zeros((1, game.dtype.itemsize), np.uint8), streams(seed)
        moves, counts = np.zeros((1, game.max_legal), np.int32), np.zeros(1, np.int64)
        batch.start(game.engine, state, stream, moves, counts, np.arange(1))
        return cls(game, seed, (), tuple(moves[0, : counts[0]].tolist()), state[0], stream)

    def play(self, move: int | str) -> "Position":
        """The position after a move, given by its name or its number."""
        if self.viewer is not None:
            raise UserError("a view lacks the secrets that a move may need. Play in the position that it came from.")
        number = self.parse(move) if isinstance(move, str) else int(move)
        if number not in self.legal:
            raise UserError(f"move number {number} is not legal here.")
        state, stream = self.state[None].copy(), self.stream.copy()
        moves, counts = np.full((1, self.game.max_legal), number, np.int32), np.ones(1, np.int64)
        batch.step(self.game.engine, state, stream, moves, counts, np.array([number]))
        legal = tuple(moves[0, : counts[0]].tolist())
        if len(self.recent) < _BLOCK:
            return Position(self.game, self.seed, (*self.recent, number), legal, state[0], stream, self.earlier)
        return Position(self.game, self.seed, (number,), legal, state[0], stream, (*self.earlier, self.recent))

    def after(self, moves: Iterable[int | str] | str) -> "Position":
        """The position after several moves, which may be one string of names."""
        position = self
        for move in moves.split() if isinstance(moves, str) else moves:
            position = position.play(move)
        return position

    def view(self, seat: int) -> "Position":
        """The position as a seat sees it, which is safe to hand to that seat's player.

        Args:
            seat: who looks, or -1 for a spectator, who sees what all players see.

        Returns:
            In a game with secrets, a position whose `fields` hide them. It has no `seed` and no `moves`, has `legal`
            moves only for the seat to move, and cannot be played. In any other game, this very position.

        Example:
            `position.view(position.to_move).fields.hand`
        """
        if not self.game.has_secrets or self.viewer == seat:
            return self
        require_range("seat", seat, secrets.SPECTATOR, self.game.players - 1)
        if self.viewer is not None:
            raise UserError(f"this is a view for seat {self.viewer}, and does not tell what seat {seat} sees.")
        state, legal = secrets.views(self.game, self.state[None], seat)[0], self.legal if seat == self.to_move else ()
        return Position(self.game, 0, (), legal, state, np.zeros(1, np.uint64), viewer=seat)

    @property
    def for_mover(self) -> "Position":
        """What moves are named and explained from: the mover's view, unless this is a view already."""
        return self._movers_view if self.game.has_secrets and self.viewer is None else self

    @cached_property
    def _movers_view(self) -> "Position":
        return self.view(self.to_move)

    @property
    def moves(self) -> tuple[int, ...]:
        """Those played so far."""
        return (*chain.from_iterable(self.earlier), *self.recent)

    @property
    def last_move(self) -> int:
        return self.recent[-1]

    @cached_property
    def to_move(self) -> int:
        """The seat that moves next."""
        return int(self.game.movers(self.state))

    @property
    def finished(self) -> bool:
        return not self.legal and (self.viewer is None or bool(self.game.fields(self.state)["over"]))

    @property
    def timed_out(self) -> bool:
        return bool(self.game.fields(self.state)["timeout"])

    @property
    def returns(self) -> list[float]:
        """What each seat has earned so far."""
        return self.game.returns(self.state).tolist()

    @cached_property
    def fields(self) -> SimpleNamespace:
        """The state by name, as the game's own functions see it."""
        return unpack(self.state, self.game.dtype)

    @cached_property
    def legal_names(self) -> list[str]:
        """The names of `legal`, in its order."""
        return [self.name(move) for move in self.legal]

    def name(self, move: int) -> str:
        """What a move is called in this position."""
        game = self.game
        if move == game.swap_move:
            return "swap"
        if namer := game.hook("move_name"):
            with game.blamed():
                return str(namer(game.rules, self.for_mover.fields, int(move)))
        board, moves = game.spec.board, game.spec.moves
        if isinstance(moves, NamedMoves):
            return moves.name_of(move)
        cells = moves.cells_of(move, game.cells)
        if not board or not cells:
            return str(move - moves.count(game.cells) + moves.other)
        kind = move // game.cells if len(cells) == 1 else (move - moves.per_cell * game.cells) // game.cells**2
        return "-".join(board.names[cell] for cell in cells) + (f":{kind}" if kind else "")

    def meanings(self, text: str) -> list[int]:
        """The legal moves that a person may mean by `text`: in the game's other notation, or by name in any case."""
        text, reader = text.strip(), self.game.hook("moves_meant")
        if reader:
            with self.game.blamed():
                meant = reader(self.game.rules, self.for_mover.fields, text, self.legal) or ()
                if meant := [int(move) for move in meant if move in self.legal]:
                    return meant
        named = zip(self.legal, self.legal_names, strict=True)
        alike = {move: name for move, name in named if name.lower() == text.lower()}
        return ([move for move, name in alike.items() if name == text] or list(alike))[:1]

    def parse(self, name: str) -> int:
        """The legal move with this name, in any letter case."""
        if self.finished:
            raise UserError(f"{clip(name)} comes after the end of the game.")
        meant = self.meanings(name)
        if len(meant) == 1:
            return meant[0]
        if meant:
            raise UserError(f"{clip(name)} is ambiguous: it could be {' or '.join(map(self.name, meant))}.")
        if len(name) > 1 and all(letter in self.legal_names for letter in name[:80]):
            hint = "Put spaces between moves."
        else:
            hint = suggest(clip(name), self.legal_names).partition(" Choices:")[0]
        raise UserError(
            f"{clip(name)} is not a legal move. {hint} Legal moves: {clip(' '.join(self.legal_names), 1500)}"
        )

    def perft(self, depth: int) -> int:
        """The number of sequences of exactly `depth` decisions from here. Chance gives one outcome to each."""
        require_range("depth", depth, 0, MAX_PERFT_DEPTH)
        if self.viewer is not None:
            raise UserError("a view cannot be played on, so its moves cannot be counted.")
        if depth == 0:
            return 1
        states, moves = np.tile(self.state, (depth, 1)), np.zeros((depth, self.game.max_legal), np.int32)
        return batch.perft(self.game.engine, states, self.stream.copy(), moves, np.zeros(depth, np.int64))
