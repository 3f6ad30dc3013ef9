question: Would the swap rule fix the first player's edge in Jofur?
game: jofur
swap: [false, true]
sims: 32
minutes: 30
to: runs/questions/jofur_swap.html
