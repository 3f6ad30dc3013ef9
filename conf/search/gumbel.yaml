# Gumbel sampling with sequential halving (Danihelka et al. 2022), which learns from few simulations.
rule: gumbel
noise: 1.0
