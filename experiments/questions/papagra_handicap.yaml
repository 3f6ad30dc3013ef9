question: Which head start or random opening makes Papagra even?
game: papagra
game.head_start: [0, 1]
game.scatter: range(0,7)
init: shipped
minutes: 7
to: runs/questions/papagra_handicap.html
