# @package _global_
game:
  rules: carnivores
  side: 5 # cells along an edge of the board, from 2 to 7
  goal: 20 # stones to eat for a win, from 1 to 1000
