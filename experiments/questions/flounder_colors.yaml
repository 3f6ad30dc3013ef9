question: Do more colours help a skilled player?
game: flounder
game.colors: [4, 5, 7]
sims: 32
minutes: 30
to: runs/questions/flounder_colors.html
