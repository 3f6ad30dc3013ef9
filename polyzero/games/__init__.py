"""Games: loading a rules file, compiling it, and the operations on states that every later stage uses."""
