question: Who is favoured in Carnivores, and which species matter?
game: carnivores
bot: shipped
minutes: 3
to: runs/questions/carnivores.html
