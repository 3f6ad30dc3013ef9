question: Is there a dominant strategy or a short forced mate, with one break or with unlimited breaks?
game: reflexive_chess
game.breaks: [1, unlimited]
init: shipped
minutes: 6
to: runs/questions/reflexive_chess_breaks.html
