name: transparency
description: A disc behind a veil has exactly the color of a disc in the open, yet looks unlike it.
origin: Albers (1963), Interaction of Color; Metelli (1974)
direction: contrast
degrees: 16
size: [56, 32]
colors:
  ground: {lightness: [78, 94], chroma: [15, 50]}
  veil: {lightness: [18, 42], chroma: [40, 90]}
  behind: {lightness: [82, 96], chroma: [40, 95]}
  check: {like: ground, lighten: -12}
  open: {mix: [behind, veil], amount: 0.62}
  veiled_ground: {mix: [ground, veil], amount: 0.62}
marks: [open, veiled]
shapes:
  - {checkers: [0, 0, 56, 32], width: 4, color: [ground, check]}
  - {circle: [11, 16, 4], color: open, target: open, inducer: ground}
  - {circle: [42, 16, 4], color: behind, target: veiled, inducer: veiled_ground}
  # Discs that are half in the open tell the eye what the veil does to their color.
  - {circle: [26, 8.5, 4], color: behind, repeat: {count: 2, step: [-1.2, 15]}}
  - {polygon: [[26.6, 1.2], [55, 3.2], [53, 31], [24.4, 28.8]], color: veil, opacity: 0.62}
goal: {differ: [open, veiled]}
