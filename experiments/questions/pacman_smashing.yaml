question: Does a little smashing help, and a lot hurt?
game: smash_pacman
game.smash: [false, true]  # the bands of `wall smashed` set a little against a lot
init: shipped
minutes: 4
to: runs/questions/pacman_smashing.html
