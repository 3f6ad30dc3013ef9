"""One compiled tree search for every game, over many positions at once. `searcher.Searcher` is the way in."""
