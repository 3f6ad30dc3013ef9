question: Does it matter whether a stone may join two bugs?
game: bug
game.side: [3, 4]
game.merging: [true, false]
init: shipped
minutes: 6
to: runs/questions/bug_merging.html
