game:
  name: tic_tac_toe
  width: 3
  height: 3
  k: 3
  gravity: false
  stones: 1
swap: null
run: run
minutes: null
steps: 40
seed: 0
workers: 0
device: cpu
init: null
evaluation: 0.0
save_seconds: 20.0
format: table
net:
  kind: dense
  blocks: 1
  width: 8
search:
  rule: gumbel
  sims: 8
  final_sims: 8
  candidates: 16
  value_weight: 0.1
  noise: 1.0
  exploration: 1.5
  discount: 1.0
selfplay:
  games: 8
  wander: 0.1
  trace: 0.8
  hint: 0.1
  horizon: 32
learner:
  batch: 16
  reuse: 2
  rate: 0.004
  weight_decay: 0.03
  value_weight: 1.5
  window: 0.4
  capacity: 200
  threads: 1
ray:
  address: null
