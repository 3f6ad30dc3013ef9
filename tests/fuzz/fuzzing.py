"""What the fuzz tests share. Their examples are the same in every run; FUZZ=10 tries ten times as many."""

import json
import os
from contextlib import contextmanager

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from polyzero import UserError

LONGEST_MESSAGE = 2000  # letters, which leaves room for a list of legal moves
ODD_NUMBERS = [
    -1,
    0,
    1,
    2,
    127,
    128,
    2**15,
    2**31,
    2**53,
    2**63,
    2**64,
    10**400,
    0.5,
    1e308,
    float("inf"),
    float("nan"),
]
ODD_WORDS = [
    *("", " ", "-", ".", "..", "/", "~", "~nobody-here/a", "~nobody-here/a.py", "a\0b", "a\0.py", "a\nb", "a, é"),
    *(
        "null",
        "nan",
        "inf",
        "1e999",
        "-0",
        "1_0",
        "²",
        "٣",
        "İ",
        "\udcff",
        "\ufeff",
        "[",
        "[]",
        "[[1]]",
        "{}",
        "'",
        "@",
    ),
    *("x" * 5000, "9" * 5000, "x" * 5000 + ".py"),
]

words = st.sampled_from(ODD_WORDS) | st.text(max_size=6)
scalars = st.none() | st.booleans() | st.sampled_from(ODD_NUMBERS) | st.integers(-2, 30) | words
values = scalars | st.lists(scalars | st.just([[]]), max_size=3) | st.dictionaries(words, scalars, max_size=2)


def fuzz(examples, **strategies):
    chosen = settings(
        max_examples=examples * int(os.environ.get("FUZZ", "1")),
        derandomize=True,
        database=None,
        deadline=None,  # the first example compiles
        phases=[Phase.explicit, Phase.generate],  # an example is a few edits already, and shrinking takes minutes
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: chosen(given(**strategies)(test))


@contextmanager
def answer_or_refusal():
    """Any exception fails the test, apart from a UserError of a line or two."""
    try:
        yield
    except UserError as error:
        require_short(str(error))


def require_short(message):
    assert 0 < len(message) <= LONGEST_MESSAGE and message.strip().count("\n") <= 1, message[:300]


@st.composite
def edited(draw, text, pieces):
    """`text`, with a few stretches replaced by `pieces`. Nearly valid input gets much further than noise."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(pieces) + text[start + draw(st.sampled_from([0, 1, 1, 1, 4])) :]
    return text


@st.composite
def altered(draw, data):
    """A copy of the JSON `data`, with one of its parts replaced or left out."""
    copy = json.loads(json.dumps(data))
    holder, key = draw(st.sampled_from(list(_parts(copy))))
    if draw(st.integers(0, 7)) == 7:
        del holder[key]
    else:
        holder[key] = draw(values)
    return copy


def _parts(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from _parts(value)
