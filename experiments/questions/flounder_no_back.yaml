question: Is Flounder harder without the back of the loom?
game: flounder
game.twists: false  # no_back has none, so this leaves one difference
game.no_back: [false, true]
init: shipped
minutes: 4
to: runs/questions/flounder_no_back.html
