question: Do twists add depth?
game: flounder
game.twists: [true, false]
init: shipped
minutes: 4
to: runs/questions/flounder_twists.html
