question: Who is favoured in Carnivores, and which species matter?
game: carnivores
minutes: 30
to: runs/questions/carnivores.html
