"""A typical game and some surprising ones."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from polyzero.reports.measures.shape import LEAD, low_point
from polyzero.reports.stories import Story


@dataclass(frozen=True)
class Sample:
    kind: str  # typical, comeback, quickest, best or worst
    seed: int
    moves: list[int]
    returns: list[float]
    ending: str
    outlook: list[list[float]]  # [positions, seats]


def samples(stories: list[Story]) -> list[Sample]:
    picks = _for_one(stories) if len(stories[0].returns) == 1 else _for_several(stories)
    chosen: dict[int, Sample] = {}
    for kind, story in picks.items():
        outlook = story.outlook.round(3).tolist()
        sample = Sample(kind, story.seed, story.moves.tolist(), story.returns.tolist(), story.ending, outlook)
        chosen.setdefault(story.group, sample)
    return list(chosen.values())


def _for_one(stories: list[Story]) -> dict[str, Story]:
    ranked = sorted(stories, key=lambda story: story.returns[0])
    return {"typical": ranked[len(ranked) // 2], "best": ranked[-1], "worst": ranked[0]}


def _for_several(stories: list[Story]) -> dict[str, Story]:
    """The typical game has the commonest result, and the median length of those that have it."""
    commonest = Counter(story.winner for story in stories).most_common(1)[0][0]
    usual = [story for story in stories if story.winner == commonest]
    length = median(len(story.moves) for story in usual)
    picks = {"typical": min(usual, key=lambda story: abs(len(story.moves) - length))}
    if won := [story for story in stories if story.winner is not None]:
        if low_point(deepest := min(won, key=low_point)) < -LEAD:
            picks["comeback"] = deepest
        picks["quickest"] = min(won, key=lambda story: len(story.moves))
    return picks
