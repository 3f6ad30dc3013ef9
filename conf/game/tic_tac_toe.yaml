# @package _global_
game:
  rules: k_in_a_row
  width: 3
  height: 3
  k: 3
  gravity: false
  stones: 1
