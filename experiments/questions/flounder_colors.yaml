question: Do more colours help a skilled player?
game: flounder
game.colors: [4, 5, 7]
sims: 32
init: shipped
minutes: 9
to: runs/questions/flounder_colors.html
