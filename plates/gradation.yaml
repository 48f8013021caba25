name: gradation
description: An even bar on a gradient seems to shade the opposite way.
origin: Albers (1963), Interaction of Color
direction: contrast
degrees: 16
size: [64, 32]
reveal: lift
colors:
  bar: free
  left: free
  right: free
shapes:
  - {rect: [0, 0, 64, 32], gradient: [left, right], lifts: true}
  - {rect: [7, 13, 50, 6], color: bar}
  - {rect: [7, 13, 8, 6], color: bar, target: left}
  - {rect: [49, 13, 8, 6], color: bar, target: right}
goal: {differ: [left, right]}
