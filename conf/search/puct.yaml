# AlphaZero's PUCT with Dirichlet noise at the root (Silver et al. 2018).
rule: puct
noise: 0.25
