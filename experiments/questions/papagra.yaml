question: Who is favoured in Papagra, and is it as shallow as its inventor felt?
game: papagra
init: shipped
minutes: 8
to: runs/questions/papagra.html
