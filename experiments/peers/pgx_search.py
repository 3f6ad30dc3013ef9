"""Connect Four from Pgx, searched by mctx, with a plain residual network."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx
from jax import Array
from jax.nn import relu
from pgx.experimental import auto_reset

from polyzero.bench.timing import Work

ROWS, COLUMNS = 6, 7
ENV = pgx.make("connect_four")
_HEAD_CHANNELS, _VALUE_UNITS = 2, 32

#: A tree of layers. With None in its place, priors are equal and values are 0.
Params = dict[str, Any] | None


def fresh_params(blocks: int, width: int, seed: int) -> Params:
    """He's initialisation, with the last layer of each branch scaled down so that it starts near nothing."""
    rng, flat = np.random.default_rng(seed), ROWS * COLUMNS * _HEAD_CHANNELS

    def layer(*shape: int, gain: float = 1.0) -> dict[str, Array]:
        kernel = rng.normal(0, gain * np.sqrt(2 / np.prod(shape[:-1])), shape)
        return {"kernel": jnp.asarray(kernel, jnp.float32), "bias": jnp.zeros(shape[-1], jnp.float32)}

    return {
        "entry": layer(3, 3, 2, width),
        "tower": [(layer(3, 3, width, width), layer(3, 3, width, width, gain=0.1)) for _ in range(blocks)],
        "policy": (layer(width, _HEAD_CHANNELS), layer(flat, COLUMNS, gain=0.1)),
        "value": (layer(width, _HEAD_CHANNELS), layer(flat, _VALUE_UNITS), layer(_VALUE_UNITS, 1, gain=0.1)),
    }


def predict(params: Params, boards: Array) -> tuple[Array, Array]:
    """From `boards` [games, rows, columns, 2] to logits [games, columns] and the mover's values [games]."""
    if params is None:
        return jnp.zeros((len(boards), COLUMNS)), jnp.zeros(len(boards))
    trunk = relu(_convolve(params["entry"], boards.astype(jnp.float32)))
    for inner, outer in params["tower"]:
        trunk = relu(trunk + _convolve(outer, relu(_convolve(inner, trunk))))
    return _head(params["policy"], trunk), jnp.tanh(_head(params["value"], trunk)[:, 0])


def _convolve(layer: dict[str, Array], planes: Array) -> Array:
    layout = ("NHWC", "HWIO", "NHWC")
    return layer["bias"] + jax.lax.conv_general_dilated(planes, layer["kernel"], (1, 1), "SAME", None, None, layout)


def _head(layers: tuple[dict[str, Array], ...], trunk: Array) -> Array:
    """The first layer acts on each cell, and the others on the whole board."""
    signal = trunk @ layers[0]["kernel"] + layers[0]["bias"]
    for layer in layers[1:]:
        signal = relu(signal).reshape(len(trunk), -1) @ layer["kernel"] + layer["bias"]
    return signal


def _judge(params: Params, states: pgx.State) -> tuple[Array, Array]:
    logits, values = predict(params, states.observation)
    return jnp.where(states.legal_action_mask, logits, jnp.finfo(jnp.float32).min), values * ~states.terminated


def _earned(before: pgx.State, after: pgx.State) -> Array:
    return jnp.take_along_axis(after.rewards, before.current_player[:, None], axis=1)[:, 0]


def _transition(params: Params, key: Array, moves: Array, before: pgx.State) -> tuple[Any, pgx.State]:
    """The discount of -1 turns the opponent's value into the mover's."""
    after = jax.vmap(ENV.step)(before, moves)
    logits, values = _judge(params, after)
    discount = after.terminated - 1.0
    edge = mctx.RecurrentFnOutput(reward=_earned(before, after), discount=discount, prior_logits=logits, value=values)
    return edge, after


def _search(policy: Callable[..., Any], params: Params, key: Array, states: pgx.State, sims: int) -> Any:
    logits, values = _judge(params, states)
    root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=states)
    return policy(params, key, root, _transition, sims, invalid_actions=~states.legal_action_mask)


#: mctx's two searches, without their noise.
RULES = {
    "gumbel": partial(mctx.gumbel_muzero_policy, gumbel_scale=0.0),
    "puct": partial(mctx.muzero_policy, dirichlet_fraction=0.0, temperature=1e-3),
}


@partial(jax.jit, static_argnames=("rule", "sims"))
def best_moves(params: Params, states: pgx.State, rule: str = "gumbel", sims: int = 0) -> Array:
    if sims == 0:
        return _judge(params, states)[0].argmax(axis=1)
    return _search(RULES[rule], params, jax.random.key(0), states, sims).action


@partial(jax.jit, static_argnames="sims")
def _advance(params: Params, key: Array, states: pgx.State, sims: int) -> tuple[Array, pgx.State, tuple[Array, ...]]:
    key, searching, restarting = jax.random.split(key, 3)
    found = _search(mctx.gumbel_muzero_policy, params, searching, states, sims)
    after = jax.vmap(auto_reset(ENV.step, ENV.init))(
        states, found.action, jax.random.split(restarting, len(found.action))
    )
    return key, after, (states.observation, found.action_weights, _earned(states, after), after.terminated)


@partial(jax.jit, static_argnames="games")
def _starts(games: int) -> pgx.State:
    return jax.vmap(ENV.init)(jax.random.split(jax.random.key(0), games))


def states_after(histories: list[list[int]]) -> pgx.State:
    @jax.jit
    @jax.vmap
    def follow(state: pgx.State, move: Array) -> pgx.State:
        return jax.lax.cond(move < 0, lambda: state, lambda: ENV.step(state, move))

    states = _starts(len(histories))
    for ply in range(max(map(len, histories))):
        states = follow(states, np.array([moves[ply] if ply < len(moves) else -1 for moves in histories]))
    return states


class SelfPlay:
    """Games under Gumbel search, each of which starts again when it ends."""

    def __init__(self, games: int, sims: int, seed: int) -> None:
        self._key, self._states, self._sims = jax.random.key(seed), _starts(games), sims

    def step(self, params: Params) -> list[np.ndarray]:
        """One move in each game. Gives the boards, the search's policies, the movers' rewards and which games ended."""
        self._key, self._states, seen = _advance(params, self._key, self._states, self._sims)
        return [np.asarray(array) for array in seen]


def search_work(params: Params, games: int, sims: int, seed: int) -> Work:
    play = SelfPlay(games, sims, seed)
    play.step(params)  # a stepped state may differ in its types from a new one, and compile again
    return lambda: {"simulations": sims * len(play.step(params)[0])}
