"""A small transformer, with a token for each cell and one for the whole position. Train it with `net=`."""

import torch
from torch import nn


def build(layout, width=32, layers=2, heads=4):
    if layout.moves_per_pair or not layout.moves_per_cell:
        raise ValueError("this net is for games whose moves are on cells")
    return Transformer(layout, width, layers, heads)


class Transformer(nn.Module):
    def __init__(self, layout, width, layers, heads):
        super().__init__()
        self.layout = layout
        self.cell = nn.Linear(layout.plane_count, width)
        self.whole = nn.Linear(layout.number_count, width)
        self.places = nn.Parameter(0.3 * torch.randn(layout.cells, width))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, heads, 2 * width, dropout=0, batch_first=True, norm_first=True)
                for _ in range(layers)
            ),
            nn.LayerNorm(width),
        )
        self.cell_policy = nn.Linear(width, layout.moves_per_cell)
        self.head = nn.Linear(width, layout.other_moves + layout.players)

    def forward(self, observations):
        planes, numbers = self.layout.split(observations)
        cells = self.cell(planes.transpose(1, 2)) + self.places
        tokens = self.layers(torch.cat([self.whole(numbers)[:, None], cells], dim=1))
        on_cells = self.cell_policy(tokens[:, 1:]).transpose(1, 2).flatten(1)
        head, others = self.head(tokens[:, 0]), self.layout.other_moves
        values = head[:, others:]
        return torch.cat([on_cells, head[:, :others]], dim=1), values if self.layout.scored else values.tanh()
