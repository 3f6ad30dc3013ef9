# @package _global_
game:
  rules: papagra
  side: 4 # cells along an edge of the board, from 2 to 7
  head_start: 0 # a record that the second player holds from the start
  scatter: 0 # up to this many stones are placed at random before the first move
