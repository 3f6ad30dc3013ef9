"""The parts of `drill.py`. Each has a `drill(folder)`, which gives its figures or raises AssertionError."""
