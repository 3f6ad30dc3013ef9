question: Do twists add depth?
game: flounder
game.twists: [true, false]
sims: 32
minutes: 30
to: runs/questions/flounder_twists.html
