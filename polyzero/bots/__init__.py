"""Players: everything that chooses moves, and how a name on the command line becomes one."""
