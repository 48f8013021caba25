name: gradation
description: An even bar on a gradient seems to shade the opposite way.
origin: Albers (1963), Interaction of Color
direction: contrast
degrees: 16
size: [64, 32]
reveal: lift
colors:
  bar: {lightness: [52, 66]}
  left: {lightness: [15, 40], chroma: [20, 70]}
  right: {lightness: [78, 96], chroma: [20, 70]}
marks: {left: [9, 23], right: [55, 23]}
shapes:
  - {rect: [0, 0, 64, 32], gradient: [left, right], lifts: true}
  - {rect: [6, 14, 52, 4], color: bar}
  - {rect: [6, 14, 6, 4], color: bar, target: left}
  - {rect: [52, 14, 6, 4], color: bar, target: right}
goal: {differ: [left, right]}
