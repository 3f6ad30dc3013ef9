question: How large is the first player's edge in Jofur, and which powers are too strong?
game: jofur
bot: shipped
minutes: 4
to: runs/questions/jofur_powers.html
