# @package _global_
game:
  rules: k_in_a_row
  width: 15
  height: 15
  k: 5
  gravity: false
  stones: 1
