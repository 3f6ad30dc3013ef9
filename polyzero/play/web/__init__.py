"""The play page. It holds the game so far and sends it with each request, unless the game has secrets."""
