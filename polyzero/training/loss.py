"""The loss, as named terms that are added up: polyzero's own, and what a user's function makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from polyzero.errors import UserError, clip
from polyzero.training.own_code import OwnPart

ILLEGAL = -1e9  # the logit of an illegal move. Times a probability of 0 it gives 0, where -inf would give NaN


@dataclass(frozen=True)
class LossBatch:
    """What a user's `loss(batch, **keys)` gets. Players are counted from the mover."""

    observations: Tensor  # [batch, observation size]
    legal: Tensor  # [batch, actions] bool
    policy_target: Tensor  # [batch, actions]: the search's policy
    value_target: Tensor  # [batch, players]
    logits: Tensor  # [batch, actions]
    log_policy: Tensor  # [batch, actions]: their log-softmax over the legal moves, and about ILLEGAL elsewhere
    values: Tensor  # [batch, players]
    extra: tuple[Tensor, ...]  # what an own net returns after its logits and values
    net: nn.Module
    terms: dict[str, Tensor]  # the default loss: `policy`, and `value` with its weight


def by_action(logits: Tensor, moves: Tensor, policy: Tensor) -> dict[str, Tensor]:
    """The fields of a `LossBatch` that have an entry for each action, from a `Batch`'s lists of legal moves."""

    def spread(listed: Tensor) -> Tensor:
        return torch.zeros_like(logits).scatter_add_(1, moves.long(), listed)  # the padding adds 0 to move 0

    legal = spread((policy >= 0).float()) > 0
    log_policy = logits.masked_fill(~legal, ILLEGAL).log_softmax(1)
    return {"logits": logits, "legal": legal, "policy_target": spread(policy.clamp(min=0)), "log_policy": log_policy}


def own_terms(part: OwnPart, batch: LossBatch) -> dict[str, Tensor]:
    """A loss that is one tensor is called `total`."""
    given = part(batch)
    terms = {str(name): term for name, term in given.items()} if isinstance(given, Mapping) else {"total": given}
    for name, term in terms.items():
        if not isinstance(term, Tensor) or term.numel() != 1:
            found = f"has the shape {list(term.shape)}" if isinstance(term, Tensor) else f"is a {type(term).__name__}"
            raise UserError(f"{part}: each term must be a tensor of one number, and {clip(name)} {found}.")
    if not any(term.requires_grad for term in terms.values()):
        raise UserError(f"{part}: no term depends on the net's weights, so there is nothing to learn from.")
    if "total" in terms and len(terms) > 1:
        raise UserError(f"{part}: the terms are added up for you, so leave `total` out.")
    return {name: term.float().reshape(()) for name, term in terms.items()}
