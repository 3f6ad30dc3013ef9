# @package _global_
game:
  rules: liars_dice
  players: 2 # from 2 to 8
  dice: 1 # for each player, up to 6
  sides: 6 # of a die, from 2 to 12. The highest face is wild
