# @package _global_
game:
  rules: jofur
  players: 2 # 2 to 4
  size: 0 # cells along a side, 4 to 13; 0 gives 8 for two players and 10 for more
  hidden: true # neutral disks start face down
  rounds: 20 # turns for each player, up to 100, before the greatest total height wins
  disks: [standard] # the neutral disks: level, signed points, then any power and count, as in [standard,2+0N,5+3x2]
  short_turns: 0 # Red gets one action only in this many rounds, from the first
  head_start: 0 # 0 to 7 more actions in the first turn of each later player
