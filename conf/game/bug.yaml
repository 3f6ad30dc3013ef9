# @package _global_
game:
  rules: bug
  side: 3 # cells along an edge of the board, from 2 to 7
  merging: true # false: a stone may not be placed where it joins two of your bugs
