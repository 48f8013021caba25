name: reversed-grounds
description: A cross halfway between two grounds takes on the color of the opposite one.
origin: Albers (1963), Interaction of Color
direction: contrast
degrees: 16
size: [32, 32]
colors:
  left: free
  right: free
  cross: {mix: [left, right]}
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: left}
      - {polygon: &cross [[7, 10], [10, 7], [16, 13], [22, 7], [25, 10], [19, 16], [25, 22], [22, 25], [16, 19], [10, 25], [7, 22], [13, 16]], color: cross, target: left}
  - shapes:
      - {rect: [0, 0, 32, 32], color: right}
      - {polygon: *cross, color: cross, target: right}
goal: {differ: [left, right]}
