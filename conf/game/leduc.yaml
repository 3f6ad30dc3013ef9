# @package _global_
game:
  rules: leduc
