# `polyzero train --help` explains every key, and `polyzero train --cfg job` prints them all.
defaults:
  - schema
  - net: auto
  - search: gumbel
  - game: bug
  - _self_
