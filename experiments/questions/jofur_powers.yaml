question: How large is the first player's edge in Jofur, and which powers are too strong?
game: jofur
minutes: 30
to: runs/questions/jofur_powers.html
