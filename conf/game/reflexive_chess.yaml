# @package _global_
game:
  rules: reflexive_chess
  breaks: 1  # for each player: 0 (plain chess), any number, or unlimited
  draws: true  # by repetition, by fifty moves and by insufficient material
  fen: rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1  # the starting position
