question: Would other disks shrink the first player's edge in Jofur?
game: jofur
game.disks:
  - [standard]
  # S and G lose their powers.
  - [1+1R, 1+1B, 1-1J, 2+0F, 2+0M, 2+0A, 3+0I, 3+0E, 4+0, 4-1, 5+0H, 5+0V,
     1+1x2, 1+2, 1+3, 2+1, 2+2, 3+1, 3+2, 3+3, 4+1, 4+2, 4+3, 5+1x2, 5+2x2, 5+3]
  # Each plain disk is worth a point less, so turns are shorter.
  - [1+1R, 1+1B, 1-1J, 2+0F, 2+0M, 2+0A, 3+0I, 3+0E, 4+0S, 4-1G, 5+0H, 5+0V,
     1+0x2, 1+1, 1+2, 2+0, 2+1, 3+0, 3+1, 3+2, 4+0, 4+1, 4+2, 5+0x2, 5+1x2, 5+2]
init: shipped
minutes: 6
to: runs/questions/jofur_disks.html
