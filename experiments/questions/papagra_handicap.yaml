question: Which head start makes Papagra even?
game: papagra
game.head_start: range(0,9)
init: shipped
minutes: 10
to: runs/questions/papagra_handicap.html
