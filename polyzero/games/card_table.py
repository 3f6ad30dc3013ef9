"""The green table at which the games of cards and dice are drawn."""

from polyzero import kit

CHALK, GOLD, DIM = "#f4f1e6", "#f0c24b", "#4b7d69"
_CHIPS_IN_A_STACK = 5


def cloth(scene: kit.Scene, width: float, height: float) -> None:
    scene.rect(0, 0, width, height, rx=0.45, fill="#2c6650", stroke="#5d4226", stroke_width=0.12)


def from_far_side(scene: kit.Scene, players: int) -> list[int]:
    """The players from the top of the picture down, with the viewer nearest."""
    return [(max(scene.viewer, 0) + 1 + place) % players for place in range(players)]


def label(scene: kit.Scene, x: float, y: float, text: str, size: float = 0.3) -> None:
    scene.text(x, y, text, size, fill=CHALK)


def button(scene: kit.Scene, name: str, left: float, top: float, width: float, height: float, fill: str) -> None:
    scene.rect(left, top, width, height, rx=0.12, fill=fill, decoration=True)
    scene.target(name, [(left, top), (left + width, top), (left + width, top + height), (left, top + height)])


def name_plate(scene: kit.Scene, x: float, y: float, state: kit.State, player: int) -> None:
    """It is gold for the player to move."""
    moving = player == state.player and not state.over
    scene.rect(x - 0.85, y - 0.3, 1.7, 0.6, rx=0.3, fill=GOLD if moving else "#1d4637")
    scene.text(x, y, f"Player {player + 1}", 0.3, fill="#29251f" if moving else CHALK, font_weight="bold")


def chips(scene: kit.Scene, x: float, y: float, count: int) -> None:
    """Stacks that grow to the right of `x`, and their number."""
    for chip in range(count):
        stack, height = divmod(chip, _CHIPS_IN_A_STACK)
        left, top = x - 0.5 + 0.56 * stack, y - 0.14 * height
        scene.rect(left, top, 0.5, 0.14, rx=0.06, fill="#c8452f", stroke=CHALK, stroke_width=0.02)
    label(scene, x + 0.3, y + 0.45, f"Stake {count}", 0.28)
