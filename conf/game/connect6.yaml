# @package _global_
game:
  rules: k_in_a_row
  width: 19
  height: 19
  k: 6
  gravity: false
  stones: 2
