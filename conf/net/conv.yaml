# A residual tower over the board. One trained on a small board can start a run on a larger.
kind: conv
