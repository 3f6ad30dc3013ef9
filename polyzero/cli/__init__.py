"""The command line: each command parses its keys, calls the library and prints."""
