# For experiments/ablations.py.
games:
  connect_four: optimal  # the share of optimal moves in solved positions
  bug: optimal
  flounder: match  # games against the default's bot or, with one player, the score
changes:  # each is tried alone: an override of `polyzero train`, or several with spaces between
  - search=puct
  - selfplay.int8=false
  - selfplay.trace=1
  - selfplay.wander=0
  - learner.reuse=1
