"""Hold a match or a tournament, with ratings and 95% intervals. Each opening is played from every seat.

Example: polyzero arena game=bug players=[runs/bug,mcts:1000,random] games=200
         polyzero arena players=[new.onnx,old.onnx] sprt=[0,20]
         polyzero arena run=runs/bug plot=elo.png
         polyzero arena game=reflexive_chess game.breaks=0 players=[shipped,uci:stockfish,my_player.py]
         polyzero arena rate=[club.pgn,more.csv]
"""

from polyzero.api.arena import Keys, arena
from polyzero.api.keys import as_keywords
from polyzero.cli.arena_tables import print_standings
from polyzero.cli.output import print_json


def run(keys: Keys) -> None:
    (print_json if keys.format == "json" else print_standings)(arena(**as_keywords(keys)))
