"""People against bots. The browser, the terminal and UCI share a `Session` (the game so far) and an `Opponent`."""
