question: Who is favoured in Papagra, and is it as shallow as its inventor felt?
game: papagra
minutes: 4
to: runs/questions/papagra.html
