name: vibrating-boundaries
description: Where vivid, opposed hues are equally light, the edge between them seems to shimmer.
origin: Albers (1963), Interaction of Color
caveat: The observer predicts colors, and not shimmer, which comes of the eye's focus and its small movements.
degrees: 16
size: [64, 32]
scoring_size: 48
colors:
  ground: free
  figure: free
shapes:
  - {rect: [0, 0, 64, 32], color: ground}
  - {polygon: [[4, 3], [7, 3], [12, 9.5], [7, 16], [12, 22.5], [7, 29], [4, 29], [9, 22.5], [4, 16], [9, 9.5]], color: figure, repeat: {count: 9, step: [6, 0]}}
examples:
  - {ground: "#ff3020", figure: "#0090e8"}
  - {ground: "#ff2850", figure: "#009a50"}
  - {ground: "#ff7800", figure: "#00b4c0"}
  - {ground: "#8c50ff", figure: "#6c8400"}
