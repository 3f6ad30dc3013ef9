# @package _global_
game:
  rules: papagra
  side: 4 # cells along an edge of the board, from 2 to 7
