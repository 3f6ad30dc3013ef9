# The one that goes with the kind of net. `optimizer=FILE.py` names your own.
kind: default
