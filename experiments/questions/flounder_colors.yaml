question: Do more colours help a skilled player?
game: flounder
game.colors: [4, 5, 7]
init: shipped
minutes: 5
to: runs/questions/flounder_colors.html
