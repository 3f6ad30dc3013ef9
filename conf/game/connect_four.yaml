# @package _global_
game:
  rules: k_in_a_row
  width: 7
  height: 6
  k: 4
  gravity: true
  stones: 1
