question: Do twists add depth?
game: flounder
game.twists: [true, false]
sims: 32
init: shipped
minutes: 6
to: runs/questions/flounder_twists.html
