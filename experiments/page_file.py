"""Exports games as HTML files, and measures them in Chromium against Python: size, start, speed and agreement.

Example: python experiments/page_file.py games=[connect_four,examples/kalah.py] played=200

Times are of the CPU, summed over all the browser's threads, so a busy machine does not distort them.
"""

import json
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import psutil
from peers.script import run_script
from playwright.sync_api import Browser, Page, sync_playwright

import polyzero
from polyzero.bots.locate import shipped_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.cli.output import print_table
from polyzero.play.web.lobby import stated_options
from polyzero.runtime.catalog import game_names
from polyzero.runtime.game import Game
from polyzero.runtime.records import Record
from polyzero.settings import setting
from polyzero.standalone import trial
from polyzero.standalone.probe import Probe

Caller = Callable[..., Any]
_FILES = [*Path(__file__).parents[1].glob("examples/*.py"), *Path(str(files("polyzero.starters"))).glob("[a-z]*.py")]
_ARGUMENTS = ["--disable-background-networking", "--disable-gpu"]
_SEARCH_SECONDS = 0.15  # of Python, for each timed search


@dataclass
class Keys:
    games: tuple[str, ...] = setting((), "by name or file; all built-in games, examples and starters if left out")
    bot: str | None = setting(None, "the bot for one game; else the shipped one, or one that needs no training")
    played: int = setting(200, "seeded random games that are compared", within=(3, 100_000))
    to: str = setting("runs/page_file", "the folder for the files")


def caller(page: Page) -> Caller:
    """Calls the `Probe` in a worker of an exported page."""
    page.evaluate("async () => void (globalThis.call = await polyzeroBackend.startWorker())")

    def call(method: str, *given: Any) -> Any:
        answer = json.loads(
            page.evaluate("([method, given]) => call(method, JSON.parse(given))", [method, json.dumps(given)])
        )
        assert "error" not in answer, answer
        return answer["result"]

    return call


def native(game: Game, bot: PlayerSpec) -> Caller:
    probe = Probe(game, bot)
    return lambda method, *given: json.loads(json.dumps(getattr(probe, method)(*given)))


def agreeing_games(game: Game, sides: list[Caller], played: int) -> tuple[int, int]:
    """How many games have the same legal moves, chance, returns and last state on both sides, and their moves."""
    same = moves = 0
    for seed in range(1000, 1000 + played):
        question = trial.following(positions := trial.random_game(game, seed, most_moves=game.spec.move_limit))
        ours, theirs = (call("follow", *question.given) for call in sides)
        same, moves = same + (ours == theirs), moves + len(positions) - 1
    return same, moves


def agreeing_frames(game: Game, sides: list[Caller], played: int) -> tuple[int, int]:
    """How many of the page's answers, with their pictures and words, are the same on both sides, and of how many."""
    found = []
    for seed in range(1000, 1000 + played):
        positions = trial.random_game(game, seed)
        names = list(Record.of(positions[-1], game.seats).moves)
        for ply in trial.some_plies(positions)[1:]:
            table = {"game": game.name, "options": stated_options(game), "seed": str(seed), "moves": names[:ply]}
            ours, theirs = (call("answer", "frame", {**table, "viewer": positions[ply].to_move}) for call in sides)
            found.append(trial.difference(ours, theirs))
    sys.stderr.writelines(f"{fault}\n" for fault in found if fault)
    return found.count(None), len(found)


def output_gap(game: Game, sides: list[Caller], played: int) -> float:
    """The largest difference in a prior or a value. A score is measured against the largest."""
    priors, values, largest = 0.0, 0.0, 1.0
    for seed in range(1000, 1000 + played):
        positions = trial.random_game(game, seed)
        for call in sides:
            call("follow", *trial.following(positions).given)
        for ply in trial.some_plies(positions)[:-1]:
            (our_values, our_moves), (their_values, their_moves) = (call("opinion", ply, 0) for call in sides)
            priors = max(priors, *(abs(a[2] - b[2]) for a, b in zip(our_moves, their_moves, strict=True)))
            values = max(values, *(abs(a - b) for a, b in zip(our_values, their_values, strict=True)))
            largest = max(largest, *map(abs, our_values))
    return max(priors, values / largest)


def speed(game: Game, sides: list[Caller]) -> list[float]:
    """Simulations a second on each side, over the first six positions of a game. One search warms each up."""
    positions, rates, sims = trial.random_game(game, 0), [], 500
    for call, clock in zip(sides, (time.process_time, _browser_seconds), strict=True):
        call("follow", *trial.following(positions).given)
        began = clock()
        call("opinion", 0, sims)
        if not rates:
            sims = min(max(sims, int(sims * _SEARCH_SECONDS / (clock() - began))), 50_000)
            call("opinion", 0, sims)
        began = clock()
        found = [call("opinion", ply, sims)[1] for ply in range(1, min(7, len(positions) - 1))]
        rates.append(sum(visits for moves in found for _, visits, _ in moves) / (clock() - began))
    return rates


def _browser_seconds() -> float:
    children = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
    return sum(sum(child.cpu_times()[:2]) for child in children)


def open_to_first_move(page: Page, path: Path, game: Game) -> float:
    """Seconds until the board is drawn and the bot, in a worker of its own, has made a beginner's move."""
    began = _browser_seconds()
    page.goto(path.as_uri())
    page.locator('#table[data-moves="0"]').wait_for()
    page.locator("#evaluate").evaluate("box => box.checked = false")
    request = {"game": game.name, "options": stated_options(game), "seed": "1", "moves": [], "level": "beginner"}
    assert "move" in page.evaluate("request => polyzeroBackend('move', request)", request)
    return _browser_seconds() - began


def measure(browser: Browser, name: str, keys: Keys) -> list[str]:
    game, path = polyzero.load_game(name), Path(keys.to, f"{Path(name).stem}.html").resolve()
    file = polyzero.export(keys.bot, to=path, game=game)
    assert not file.left_behind, file.left_behind
    bot = PlayerSpec.parse("bot", file.bot)
    bot = replace(bot, name="trained") if bot.kind == "bot" else bot  # as the file calls it
    with browser.new_page() as page:
        start, sides = open_to_first_move(page, path, game), [native(game, bot), caller(page)]
        same, moves = agreeing_games(game, sides, keys.played)
        frames = "{} of {}".format(*agreeing_frames(game, sides, keys.played // 20 + 1))
        gap = f"{output_gap(game, sides, keys.played // 20 + 1):.0e}" if bot.bot or shipped_bot(game) else ""
        ours, theirs = (0, 0) if game.has_secrets else speed(game, sides)
    net, rates = file.net.kind if file.net else file.bot, f"{theirs:,.0f} ({theirs / ours:.2f})" if ours else ""
    agreement = [f"{same} ({moves:,} moves)", frames, gap]
    return [Path(name).name, net, f"{file.bytes / 1e6:.2f}", f"{start:.2f}", rates, *agreement]


def main(keys: Keys) -> None:
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_ARGUMENTS)
        for name in keys.games or [*game_names(), *map(str, sorted(_FILES))]:
            rows.append(measure(browser, name, keys))
            print(*rows[-1], sep=" | ", file=sys.stderr)
    columns = ["game", "bot", "MB", "first move, s", "simulations a second (of native)"]
    print_table([*columns, "games that agree", "frames that agree", "outputs"], rows)


if __name__ == "__main__":
    run_script(__doc__, Keys, main)
