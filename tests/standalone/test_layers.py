import numpy as np
import pytest
import torch

from polyzero.network.model import Net
from polyzero.network.shape import Shape
from polyzero.standalone.layers import Layers


@pytest.mark.parametrize(
    ("kind", "planes", "scored"), [("conv", 3, False), ("conv", 17, True), ("dense", 3, False), ("dense", 3, True)]
)
def test_a_net_in_compiled_code_gives_torchs_outputs(kind, planes, scored):
    """On a board with a hole, with moves on cells, between cells and off the board."""
    sizes = {"blocks": 2, "width": 20, "planes": planes, "numbers": 4, "players": 3}
    moves = {"per_cell": 2, "per_pair": 2, "other": 3}
    board = {"rows": (0, 0, 0, 1, 1, 2), "columns": (0, 1, 2, 0, 2, 3)}
    rest = {"read": np.ones(planes * 6 + 4, np.float32), "design": None, "layout": None}
    shape = Shape(kind, scored=scored, standing=not scored, **sizes, **moves, **board, **rest)
    net, rng = Net(shape).eval(), np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.1, each.shape).astype(np.float32) for name, each in net.named_parameters()}
    weights |= {"value_mean": np.float32([3]), "value_scale": np.float32([2])}
    net.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()}, strict=False)
    observations = rng.integers(2, size=(5, shape.inputs)).astype(np.float32)
    for ours, theirs in zip(Layers(shape, weights)(observations), net(torch.from_numpy(observations)), strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-4)
