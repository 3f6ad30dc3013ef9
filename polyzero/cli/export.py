"""Write a bot as one ONNX file, which holds its network, its game, its search defaults and where it came from.

Example: polyzero export bot=runs/bug to=bug.onnx
         polyzero export bot=runs/my_game game=my_game.py to=my_game.html    # a page that plays with no server
         polyzero export run=runs/bug to=samples.npz games=1000    # its self-play, as a dataset
"""

from polyzero.api.export import Keys, export
from polyzero.api.keys import as_keywords
from polyzero.cli.output import print_json, print_table


def run(keys: Keys) -> None:
    file = export(**as_keywords(keys))
    if keys.format == "json":
        print_json(file)
    elif "samples" in file:
        counts = [f"{file[key]:,}" for key in ("games", "samples", "bytes")]
        print_table(["file", "game", "games", "samples", "bytes"], [[file.to, file.game.name, *counts]])
    elif "left_behind" in file:
        print_table(["file", "game", "bot", "bytes"], [[file.to, file.game.name, file.bot, f"{file.bytes:,}"]])
    else:
        network = f"{file.net.kind}, {file.net.blocks} x {file.net.width}"
        print_table(["file", "game", "network", "bytes"], [[file.to, file.game.name, network, f"{file.bytes:,}"]])
