import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from polyzero import Position, UserError, VectorEnv, kit, load_bot, load_game
from polyzero.adapters import to_openspiel, to_pettingzoo
from polyzero.envs import scattered
from polyzero.kit import EMPTY, HIDDEN
from polyzero.runtime import secrets, views

SPIES = Path(__file__).parent / "spies.py"
ROOT = Path(__file__).parents[2]


@cache
def spies(plain=False):
    return spies().uncompiled_twin() if plain else load_game(SPIES)


@pytest.fixture(params=[False, True], ids=["compiled", "plain"])
def start(request):
    assert not spies().uncompiled
    deals = (Position.start(spies(request.param), seed) for seed in range(4, 99))
    return next(position for position in deals if position.fields.hand[1].max() == 2)


def seen(position, seat, name):
    return getattr(position.view(seat).fields, name).tolist()


def key(position, seat):
    return secrets.information_keys(position.game, position.state[None], seat)[0]


def observed(position, seat):
    return secrets.observations(position.game, position.state[None], seat)[0].tolist()


def test_each_field_is_seen_by_those_whom_it_names(start):
    true, unseen = start.fields, [HIDDEN, HIDDEN]
    assert seen(start, 0, "hand") == [true.hand[0].tolist(), [3, 0, 0, 0], [3, 0, 0, 0]]
    assert seen(start, 0, "deck") == [3, 0, 0, 0] and seen(start, 0, "loot") == [HIDDEN]
    assert seen(start, 0, "plan") == [true.plan[0].tolist(), unseen, true.plan[2].tolist()]
    assert seen(start, 1, "hat") == [true.hat[0], HIDDEN, true.hat[2]]
    assert seen(start, 2, "dice") == [unseen, unseen, true.dice[2].tolist()]
    assert seen(start, 0, "rank") == [2, HIDDEN, 0] and seen(start, 0, "ghosts") == [EMPTY, EMPTY, 0]
    assert seen(start, 2, "mines")[:2] == [[1, HIDDEN, 0], [0, HIDDEN, 0]]


def test_a_spectator_sees_only_what_all_players_do(start):
    assert seen(start, -1, "hat") == [HIDDEN] * 3 and seen(start, -1, "rank") == [HIDDEN, HIDDEN, 0]
    assert seen(start.play("flash"), -1, "dice")[0] == start.fields.dice[0].tolist()
    assert seen(start.play("peek"), -1, "hand")[1] == [3, 0, 0, 0]


def test_a_look_is_for_its_audience_and_for_one_position(start):
    true, peeked = start.fields, start.play("peek")
    assert seen(peeked, 0, "hand")[1] == true.hand[1].tolist()
    assert seen(peeked, 2, "hand")[1] == seen(peeked.play("wait"), 0, "hand")[1] == [3, 0, 0, 0]
    one_copy = np.bincount([0, 0, true.hand[1].argmax()], minlength=4).tolist()
    assert seen(start.play("pick"), 0, "hand")[1] == one_copy
    assert seen(start.play("column"), 0, "plan")[1] == [HIDDEN, true.plan[1, 1]]
    assert seen(start.play("look"), 0, "loot") == true.loot.tolist()
    scouted = start.play("scout").view(0).fields
    assert (scouted.rank.tolist(), scouted.ghosts.tolist()) == (true.rank.tolist(), true.ghosts.tolist())


def dealt_anew(position, seat, seed):
    state = secrets.redeal(position.game, position.state, seat, np.random.default_rng(seed))
    return Position(position.game, 0, position.recent, position.legal, state, position.stream)


@pytest.mark.parametrize("look", ["peek", "column", "look"])
def test_a_seat_remembers_what_it_was_shown_and_nobody_else_learns_it(start, look):
    other = dealt_anew(start, 0, 1)
    later = [position.after([look, *["wait"] * 5]) for position in (start, other)]
    assert observed(start, 0) == observed(other, 0) and key(start.play("wait"), 0) == key(other.play("wait"), 0)
    assert observed(later[0], 0) != observed(later[1], 0) and key(later[0], 0) != key(later[1], 0)
    later = [position.after([look, "wait"]) for position in (start, dealt_anew(start, 2, 1))]
    assert observed(later[0], 2) == observed(later[1], 2) and key(later[0], 2) == key(later[1], 2)


def test_a_hidden_move_is_known_to_its_mover_and_to_those_named(start):
    after = start.play("whisper")
    assert [views.move_name(start, after, seat) for seat in (0, 1, 2, -1, None)] == [
        *["whisper"] * 2,
        None,
        None,
        "whisper",
    ]


def test_choices_made_together_stay_hidden_until_all_have_chosen(start):
    voting = start.play("vote")
    first, second = voting.play("peek"), voting.play("stop")
    assert (voting.to_move, first.to_move) == (2, 0) and not second.finished
    assert key(first, 0) == key(second, 0) and observed(first, 0) == observed(second, 0)
    assert key(first, 2) != key(second, 2)
    assert "Player 3: has chosen in secret" in views.diagram(first, 0) and "chosen peek" in views.diagram(first, 2)
    done = first.play("look")
    assert (done.fields.votes.tolist(), done.to_move) == ([5, -1, 1], 1)
    assert views.account(first, done, 1) == "Player 3 chose peek." and views.move_name(first, done, 1) == "look"


def test_choices_can_stay_hidden_for_good(start):
    before = [start.after(["vote", choice]) for choice in ("peek", "stop")]
    first, second = (position.play("whisper") for position in before)
    assert [key(first, seat) == key(second, seat) for seat in range(3)] == [True, True, False]
    assert observed(first, 1) == observed(second, 1) and views.account(before[0], first, 0) == ""


def test_the_key_recalls_what_the_network_has_forgotten(start):
    ending = ["peek", "look", "wait", "wait", "wait", "wait", "look", "peek"]
    first, second = start.after(["peek", "look", "wait", *ending]), start.after(["wait", "wait", "wait", *ending])
    assert observed(first, 2) == observed(second, 2) and key(first, 2) != key(second, 2)


def test_plain_python_plays_and_remembers_as_compiled_code_does():
    compiled, plain = (scattered(spies(plain), 16, seed=1) for plain in (False, True))
    assert (compiled.states == plain.states).all() and (compiled.observe() == plain.observe()).all()


@pytest.mark.parametrize("name", [SPIES, "leduc", "liars_dice", "goofspiel"], ids=lambda name: Path(name).stem)
def test_nothing_that_a_seat_is_given_changes_when_the_secrets_are_dealt_anew(name):
    game, pick, changed = spies() if name == SPIES else load_game(name), np.random.default_rng(0), 0
    greedy, position = load_bot("greedy", game), Position.start(game)

    def given(before, after, seat):
        greedy.reseed(0)
        words = [f(before, after, seat) for f in (views.move_name, views.events, views.account)]
        move = seat == after.to_move and not after.finished and greedy.move(after)
        shown = views.scene(after, seat), views.diagram(after, seat), bytes(after.view(seat).state)
        return words, move, shown, seat >= 0 and observed(after, seat)

    for seed in range(16):
        before = Position.start(game, seed) if position.finished else position
        position = before.play(pick.choice(before.legal))
        for seat in range(-1, game.players):
            other = dealt_anew(position, seat, seed)
            changed += bytes(other.state) != bytes(position.state)
            turned_up = before.fields._chosen.any() and not position.fields._chosen.any()
            earlier = before if turned_up else dealt_anew(before, seat, seed)
            assert given(before, position, seat) == given(earlier, other, seat)
    assert changed >= 8


def test_the_critic_sees_what_the_mover_cannot():
    start = Position.start(spies())
    full = secrets.full_observations(start.game, np.stack([start.state, dealt_anew(start, 0, 1).state]))
    size = start.game.observation_size
    assert full.shape[1] == secrets.full_size(start.game)
    assert (full[0, :size] == full[1, :size]).all() and (full[0, size:] != full[1, size:]).any()


def test_a_view_holds_no_seed_no_moves_and_no_other_seats_memory_and_cannot_be_played():
    position = Position.start(spies(), 77).after("peek whisper")
    view, memory = position.view(1), ["_keys", "_recent", "_times", "_last_shown", "_last_values"]
    assert (view.seed, view.moves, view.legal, view.finished, view.stream[0]) == (0, (), (), False, 0)
    assert not any(getattr(view.fields, name)[[0, 2]].any() for name in memory)
    assert position.view(2).legal == position.legal and observed(view, 1) == observed(position, 1)
    for misuse in (lambda: position.view(2).play("wait"), lambda: view.view(0), lambda: position.view(3)):
        with pytest.raises(UserError):
            misuse()


def test_the_default_picture_puts_secrets_face_down_and_tells_of_looks():
    start = Position.start(spies(), 4)
    hand = " ".join(np.repeat(["", "ace", "king", "queen"], start.fields.hand[1]))
    assert re.search(
        r"Player 2 \(O\): hand \[\?\]x3, hat \[\w+\], plan \? \?, dice \[\?\] \[\?\]", views.diagram(start, 0)
    )
    assert "?" not in views.diagram(start, None) and "-128" not in repr(views.scene(start, 0))
    assert views.account(start, start.play("peek"), 0) == f"On show: Player 2's hand: {hand}."
    assert views.scene(start.after("peek wait wait"), 0).notes == [("Shown 2 moves ago", f"Player 2's hand: {hand}")]
    assert views.scene(start.after("peek wait wait"), 2).notes == []


def test_a_board_of_each_players_own_shows_the_viewers_tokens_and_everybodys_shots(tmp_path):
    (tmp_path / "ships.py").write_text(
        "from polyzero import kit\n"
        "FIELDS = {'ships': kit.tokens(2, visible='owner'), 'shots': kit.per_cell(2, shape=(2,))}\n"
        "def setup(options): return kit.Spec(board=kit.square_board(3, 1), state=FIELDS)\n"
        "def start(rules, state, rng): state.ships[0, 0] = state.ships[1, 1] = state.shots[2, 0] = 1\n"
        "def legal(rules, state, moves): moves.append(0)\n"
        "def play(rules, state, move, rng): pass\n"
    )
    start = Position.start(load_game(tmp_path / "ships.py").uncompiled_twin())
    assert [views.diagram(start, seat).split()[1:4] for seat in (0, 1)] == [["X", ".", "1/0"], [".", "O", "1/0"]]


def test_environments_give_each_agent_its_own_view():
    game = spies()
    env, start = to_pettingzoo(game, "ansi"), Position.start(game, 4)
    env.reset(seed=4)
    assert [env.observe(agent)["observation"].tolist() for agent in env.agents] == [
        observed(start, s) for s in range(3)
    ]
    assert VectorEnv(game, 1, [4]).observe()[0].tolist() == observed(start, 0) != observed(start, 1)
    assert env.render() == views.diagram(start, views.SPECTATOR)
    with pytest.raises(UserError, match="without secrets"):
        to_openspiel(load_game("goofspiel"))


@pytest.mark.parametrize("player", ["mcts:10", "perfect"])
def test_a_player_that_searches_is_refused_with_the_reason(player):
    with pytest.raises(UserError, match="would look at what its seat cannot see"):
        load_bot(player, "leduc")


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ('state={"a": kit.number(visible="owner")}', "belongs to no player"),
        ('state={"a": kit.per_player(visible="team")}', "Spec.teams declares none"),
        ('state={"a": kit.per_player(visible="own")}', "Did you mean owner?"),
        ('state={"a": kit.per_player(dtype="uint8", visible="owner")}', "kit.HIDDEN"),
        ('state={"a": kit.per_cell(visible="owner")}', "no kit.stones() field"),
        ('state={"_keys": kit.number(visible="nobody")}', "underscore"),
        ('state={"a": kit.number(visible="nobody")}, recall=257', "from 0 to 256"),
        ('state={"a": kit.number(shape=9000, visible="nobody")}', "what each player remembers"),
    ],
)
def test_a_declaration_that_cannot_hold_is_refused(tmp_path, declaration, words):
    source = (
        f"from polyzero import kit\ndef setup(options): return kit.Spec(board=kit.square_board(2), {declaration})\n"
    )
    (tmp_path / "game.py").write_text(f"{source}def legal(a, b, c): pass\ndef play(a, b, c, d): pass\n")
    with pytest.raises(UserError, match=re.escape(words)):
        load_game(tmp_path / "game.py")


def test_the_swap_rule_and_calls_that_cannot_work_are_refused():
    fields = Position.start(spies()).fields
    with pytest.raises(UserError, match="cannot be swapped"):
        load_game("leduc", swap=True)
    for values in (fields.hat[0], fields.hand[0].copy()):
        with pytest.raises(UserError, match="takes a field that is an array"):
            kit.show(fields, values)
    with pytest.raises(UserError, match="one or more players"):
        kit.together(fields, [])
