name: transparency
description: A disc behind a veil has exactly the color of a disc in the open, yet looks unlike it.
origin: Albers (1963), Interaction of Color; Metelli (1974)
direction: contrast
degrees: 16
size: [56, 32]
reveal: lift
colors:
  ground: free
  veil: free
  behind: free
  check: {like: ground, lighten: -12}
  open: {mix: [behind, veil], amount: 0.55}
  veiled_ground: {mix: [ground, veil], amount: 0.55}
shapes:
  - {checkers: [0, 0, 56, 32], width: 8, color: [ground, check]}
  - {circle: [14, 16, 5], color: open, target: open, inducer: ground}
  - {circle: [41, 16, 5], color: behind, target: veiled, inducer: veiled_ground}
  - {polygon: [[29, 2], [55, 4], [53, 30], [27, 28]], color: veil, opacity: 0.55, lifts: true}
goal: {differ: [open, veiled]}
