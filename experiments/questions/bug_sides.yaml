question: Is Bug as balanced as it seems, on sides 3, 4 and 5?
game: bug
game.side: [3, 4, 5]
sims: 128  # the same for every variant, so that they compare
bot: shipped
minutes: 10
to: runs/questions/bug_sides.html
