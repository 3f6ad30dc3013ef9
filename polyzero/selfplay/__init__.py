"""Self-play: workers that turn a network into training samples."""
