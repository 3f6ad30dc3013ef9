"""What programs may rely on. A line of v1/api.txt may be added, or gain a parameter with a default, but never go."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import polyzero
from polyzero import Position, VectorEnv, adapters, kit, load_bot, load_game
from polyzero.cli.main import COMMANDS
from polyzero.runtime.catalog import built_in
from polyzero.runtime.game import SIGNATURES
from polyzero.settings import declared
from polyzero.training.loss import LossBatch
from polyzero.training.own_code import PARTS

PINNED = Path(__file__).parent / "v1" / "api.txt"
MANUAL = [Path(__file__).parents[2] / "docs" / page for page in ("python.md", "research.md")]
# These objects have further members for polyzero's own layers, which the manual says are not public.
MEMBERS = {
    "Game": "name options swap description seats players actions observation_size has_chance has_secrets layout",
    "layout": "observation_size actions players scored cells plane_count number_count planes numbers rows columns "
    "neighbours moves_per_cell moves_per_pair other_moves split",
    "Searched": "moves policy visits q values proven",
    "Position": "start play after legal legal_names name parse to_move finished timed_out returns game seed moves "
    "fields perft view",
    "VectorEnv": "game games observe legal_mask movers returns seeds step random_moves reset",
    "Step": "rewards returns finished timed_out",
    "bot": "game name move policy analyze",
    "Analysis": "best value values proven line moves",
    "MoveAnalysis": "name visits prior value",
}


def described(name, thing):
    """A name, with its parameters and their defaults if it can be called."""
    thing = getattr(thing, "py_func", thing)
    if not (inspect.isroutine(thing) or dataclasses.is_dataclass(thing) or thing is VectorEnv):
        return name
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def exports():
    for module in (polyzero, adapters, kit):
        for name in module.__all__:
            label, thing = f"{module.__name__}.{name}", getattr(module, name)
            made_for_users = thing in (Position, kit.Board, kit.Scene) if inspect.isclass(thing) else False
            yield label if made_for_users else f"{label} = {thing}" if type(thing) is int else described(label, thing)


def members():
    game = load_game("tic_tac_toe")
    position, env, bot = Position.start(game), VectorEnv(game, 1), load_bot("mcts:2", game)
    analysis = bot.analyze(position)
    found = polyzero.search_batch(env, lambda seen: (seen[:, :9], seen[:, :2]), sims=0)
    samples = [game, game.layout, found, position, env, env.step([0]), bot, analysis, analysis.moves[0]]
    for (owner, names), sample in zip(MEMBERS.items(), samples, strict=True):
        for name in names.split():
            value = getattr(sample, name)
            yield described(f"{owner}.{name}", value if inspect.ismethod(value) else None)
    for sample in (kit.square_board(2), kit.Scene(), kit.Rng(None)):
        for name in dir(sample):
            if not name.startswith("_"):
                yield described(f"kit.{type(sample).__name__}.{name}", getattr(sample, name))


def commands():
    for command in COMMANDS:
        for key, _, field in declared(import_module(f"polyzero.cli.{command}").Keys):
            yield f"polyzero {command} {key}="
            yield from (f"polyzero {command} {key}={choice}" for choice in field.metadata["choices"])


def public_api():
    functions = [f"def {name}({parameters})" for name, parameters in SIGNATURES.items()]
    options = [f"game={name} game.{key}=" for name in built_in() for key in load_game(name).options]
    functions += [f"def {name}({argument})" for name, argument in PARTS.values()]
    functions += [f"LossBatch.{field.name}" for field in dataclasses.fields(LossBatch)]
    return [*exports(), *members(), *functions, *commands(), *options]


def test_all_that_was_public_still_is():
    now = public_api()
    assert [line for line in PINNED.read_text().splitlines() if line not in now] == []


def test_every_export_is_pinned():
    assert set(exports()) <= set(PINNED.read_text().splitlines())


def test_the_manual_names_every_public_member():
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", "".join(map(Path.read_text, MANUAL))))))
    assert [name for names in MEMBERS.values() for name in names.split() if name not in quoted] == []


def test_commands_print_the_json_fields_that_scripts_rely_on(cli):
    def answer(command, *keys):
        return cli(command, "game=tic_tac_toe", "format=json", *keys).json

    assert answer("perft", "depth=2") == {"depth": 2, "nodes": 72}
    over = {"to_move": 0, "legal": [], "finished": True, "returns": [1, -1]}
    assert answer("analyze", "moves=a1 b1 a2 b2 a3").items() >= over.items()
    analysis = answer("analyze", "bot=mcts:2")
    assert {*analysis} >= {*over, "best", "value", "moves"}
    assert {*analysis["moves"][0]} >= {"name", "visits", "prior", "value"}
    solution = answer("solve", "moves=a1 b1 a2 b2")
    assert solution["value"] == solution["moves"]["a3"] == 1
    table = answer("arena", "players=[random,random]", "games=2", "workers=0")
    assert {*table} >= {"players", "games", "distinct_games", "timeouts", "forfeits"}
    assert {*table["players"][0]} >= {"name", "games", "mean_return", "low", "high", "elo", "elo_low", "elo_high"}


def test_a_stored_game_and_bot_become_a_page_with_the_json_fields_that_scripts_rely_on(cli, tmp_path):
    bot, game, page = PINNED.with_name("race.onnx"), PINNED.with_name("race.py"), tmp_path / "race.html"
    answer = cli("export", f"bot={bot}", f"game={game}", f"to={page}", "format=json").json
    assert answer.items() >= {"to": str(page), "bytes": page.stat().st_size, "bot": str(bot), "left_behind": []}.items()
    assert (answer["game"]["name"], answer["net"]["kind"]) == ("race", "dense")
