question: Is Bug as balanced as it seems, on sides 3, 4 and 5?
game: bug
game.side: [3, 4, 5]
bot: shipped
minutes: 5
to: runs/questions/bug_sides.html
