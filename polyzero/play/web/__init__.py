"""The play page. The page holds the game so far and sends it with each request, so the server keeps only caches."""
