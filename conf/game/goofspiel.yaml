# @package _global_
game:
  rules: goofspiel
  players: 2 # from 2 to 8
  cards: 13 # in each hand, and so many prizes: from 2 to 20
