"""Play by typing moves. It reads plain lines, so a script can pipe them in."""

import math
import sys
import textwrap
from collections.abc import Sequence
from difflib import get_close_matches

from polyzero.errors import UserError, clip
from polyzero.files import write_output
from polyzero.paths import user_path
from polyzero.play.levels import Level
from polyzero.play.opponent import Opponent
from polyzero.play.session import Session, ending, outcome, sides, told
from polyzero.runtime import views
from polyzero.runtime.records import Record

COMMANDS = {
    "moves": "list the legal moves",
    "hint": "ask the bot for a move",
    "undo": "take back your last move",
    "rules": "read the rules",
    "save": "write the game so far: save FILE",
    "help": "show this list",
    "quit": "leave",
}
_MOVES_SHOWN, _ODDS_SHOWN = 24, 6
_CLEAR_SCREEN = "\x1b[H\x1b[2J\x1b[3J"  # and what has scrolled off it


class Terminal:
    """`seats` holds the bot's level for each seat, or None for a person.

    In a game with secrets the screen shows one person's view, and is cleared before the device is passed to the next.
    """

    def __init__(self, session: Session, opponent: Opponent, seats: Sequence[Level | None]) -> None:
        self.session, self.opponent, self.seats = session, opponent, seats
        self.people = [seat for seat, level in enumerate(seats) if level is None]
        self._takes_turns = session.game.has_secrets and len(self.people) > 1
        self._viewer = self.people[0] if len(self.people) == 1 else views.SPECTATOR
        self._typed_ahead: list[str] = []

    def run(self) -> None:
        """Play until `quit` or the end of the input, so that a finished game can still be saved or undone."""
        print(self.session.game.description.partition("\n")[0])
        print(f"Type a move, or one of: {', '.join(COMMANDS)}.")
        if self.opponent.notice:
            print(self.opponent.notice)
        shown = None
        while True:
            self._let_bots_move()
            if self.session is not shown:
                shown = self.session
                if self._takes_turns and not self._pass_device():
                    return
                self._show()
            if not self.people or (line := self._read()) is None:
                return
            try:
                if not self._obey(line):
                    return
            except UserError as error:
                print(error)

    def _let_bots_move(self) -> None:
        while not (position := self.session.position).finished and (level := self.seats[position.to_move]):
            self._play(self.opponent.move(position, level)[0])

    def _play(self, name: str) -> None:
        before, self.session = self.session.position, self.session.play(name)
        print(told(before, self.session.position, self._viewer), flush=True)

    def _pass_device(self) -> bool:
        """Hide one person's view, and wait for the next. Returns whether there is more input."""
        position = self.session.position
        seat = views.SPECTATOR if position.finished else position.to_move
        if seat == self._viewer:
            return True
        if self._viewer != views.SPECTATOR:
            if not self._wait("Press Enter to hide your view."):
                return False
            print(_CLEAR_SCREEN if sys.stdout.isatty() else "", end="")
        if not position.finished and not self._wait(f"Pass the device to {sides(position)[seat]}, and press Enter."):
            return False
        self._viewer, moves = seat, self.session.latest(_MOVES_SHOWN)
        own = next((age for age, (before, _) in enumerate(moves) if before.to_move == seat), len(moves))
        for before, after in reversed(moves[: len(self.seats) if position.finished else own + 1]):
            print(told(before, after, seat))
        return True

    def _wait(self, request: str) -> bool:
        """A script need not press Enter: the line that it gives instead is kept for the next question."""
        print(request, flush=True)
        line = self._read()
        if line and not sys.stdin.isatty():
            self._typed_ahead.append(line)
        return line is not None

    def _show(self) -> None:
        position = self.session.position
        print(f"\n{views.diagram(position, self._viewer)}\n")
        if position.finished:
            print(outcome(position) + (f" ({reason})." if (reason := ending(position, self._viewer)) else "."))
        else:
            print(f"{sides(position)[position.to_move]} to move. {views.scene(position, self._viewer).prompt}".rstrip())

    def _read(self) -> str | None:
        if self._typed_ahead:
            return self._typed_ahead.pop()
        try:
            return input("> " if sys.stdin.isatty() else "").strip().removeprefix("\ufeff")
        except EOFError:
            return None

    def _obey(self, line: str) -> bool:
        """Whether to go on. A legal move wins over a command of the same name."""
        word, _, rest = line.partition(" ")
        if self.session.position.meanings(line):
            self._play(line)
            return True
        match word.lower():
            case "":
                pass
            case "quit" | "exit" | "q":
                return False
            case "help" | "?":
                print("\n".join(f"  {command:<7}{meaning}" for command, meaning in COMMANDS.items()))
            case "moves":
                self._list_moves()
            case "hint":
                self._hint()
            case "undo" if self.session.game.has_secrets and not self.session.position.finished:
                print("There is no undo in a game with secrets, since what was seen cannot be taken back.")
            case "undo":
                self.session = self.session.undone(self.people)
            case "rules":
                print(self.session.game.description)
            case "save":
                self._save(rest.strip())
            case _:
                print(self._correction(line))
        return True

    def _list_moves(self) -> None:
        position, by_note = self.session.position, dict[str, list[str]]()
        for move, name in zip(position.legal, position.legal_names, strict=True):
            by_note.setdefault(views.move_note(position, move), []).append(name)
        for note, names in sorted(by_note.items()):
            line = " ".join(names) + (f"  ({note})" if note else "")
            print(textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False))

    def _hint(self) -> None:
        advice = self.opponent.advise(self.session.position)
        game = self.session.game
        if game.has_secrets:
            likely = [f"{move.name} {move.prior:.0%}" for move in advice.moves[:_ODDS_SHOWN] if move.prior >= 0.005]
            odds = ", ".join(likely) if likely and not math.isnan(advice.value) else advice.best
            print(f"Hint: the bot would play {odds}.")
            return
        least, most = game.kind.least_return, game.kind.most_return
        scale = "points still to come" if game.spec.scored else f"on a scale from {least:g} (lost) to {most:+g} (won)"
        scale += ", for everyone" if game.kind.payoff == "cooperative" else ""
        print(f"Hint: {advice.best}. The bot expects {advice.value:+.2f} {scale}.")

    def _save(self, path: str) -> None:
        if not path:
            raise UserError("Name a file too, as in: save game.json")
        players = [f"{self.opponent.name} ({level.name})" if level else "human" for level in self.seats]
        write_output("save", user_path("save", path), Record.of(self.session.position, players).to_json().encode())
        print(f"Saved {path}." + " The file gives away every secret." * self.session.game.has_secrets)

    def _correction(self, line: str) -> str:
        legal = self.session.position.legal_names
        if not legal:
            return "The game is over. You can undo, save or quit."
        near = get_close_matches(line[:80].lower(), [*legal, *COMMANDS], n=3, cutoff=0.5)
        guess = f" Did you mean {' or '.join(near)}?" if near else ""
        more = f" and {len(legal) - _MOVES_SHOWN} more, which `moves` lists" if len(legal) > _MOVES_SHOWN else ""
        return f"{clip(line)} is not a legal move.{guess}\nLegal moves: {' '.join(legal[:_MOVES_SHOWN])}{more}"
