"""The powers that disks can carry. A jofur's powers are one bit mask."""

from typing import NamedTuple

# What a power is good for. The network gets a plane for each use, so a new power needs no plane of its own.
USES = 3
TRAVEL, REACH, ATTACK = range(USES)


class Power(NamedTuple):
    name: str
    use: int
    effect: str


POWERS = {
    "R": Power("rook", TRAVEL, "slides along rows and columns"),
    "B": Power("bishop", TRAVEL, "slides along diagonals"),
    "J": Power("jump", TRAVEL, "jumps anywhere, as the whole turn"),
    "F": Power("flight", TRAVEL, "flies over stacks"),
    "M": Power("rebound", TRAVEL, "with B, bounces off stacks and edges"),
    "A": Power("wrap", TRAVEL, "moves and reaches around the edges"),
    "N": Power("knight", TRAVEL, "also moves as a knight"),
    "I": Power("initiative", TRAVEL, "moves any number of times"),
    "E": Power("expansion", REACH, "influences 5 x 5 cells"),
    "S": Power("smell", ATTACK, "keeps enemies out of its influence"),
    "G": Power("global", REACH, "influences the whole board"),
    "H": Power("hypnosis", ATTACK, "shifts disks off and onto enemies"),
    "V": Power("vampire", ATTACK, "drains enemies' points"),
}


def bit(letter: str) -> int:
    return 1 << list(POWERS).index(letter)


def letters(powers: int) -> str:
    return "".join(letter for letter in POWERS if powers & bit(letter))


ROOK = bit("R")
BISHOP = bit("B")
JUMP = bit("J")
FLIGHT = bit("F")
REBOUND = bit("M")
WRAP = bit("A")
KNIGHT = bit("N")
INITIATIVE = bit("I")
EXPANSION = bit("E")
SMELL = bit("S")
GLOBAL = bit("G")
HYPNOSIS = bit("H")
VAMPIRE = bit("V")
