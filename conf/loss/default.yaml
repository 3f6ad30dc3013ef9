# Cross-entropy with the search's policy, and the value's squared error. `loss=FILE.py` names your own.
kind: default
