"""The kinds of net, apart from all that takes time to import."""

KINDS = ("patterns", "conv", "dense")
#: The kind of a net, a loss or an optimizer that a user wrote.
OWN = "own"
