# @package _global_
game:
  rules: smash_pacman
  smash: true  # whether inner walls can be smashed
  ghosts: 4  # 0 to 8
  chase: 0.75  # the chance that a ghost steps toward the player, not at random
  lives: 1  # 1 to 99
  steps: 400  # the game ends after this many
  maze: ""  # a text file with a maze of your own; empty for the built-in one
