question: Which handicap makes Jofur even?
game: jofur
game.short_turns: [0, 2, 3]
game.head_start: [0, 1, 2, 4]
init: shipped
minutes: 8
to: runs/questions/jofur_handicap.html
