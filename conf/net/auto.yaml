# Sized from the game and the time given.
kind: null
