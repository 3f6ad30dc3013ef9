"""Measures how fast each stage runs on a game, where self-play's time goes, and what workers on Ray add."""
