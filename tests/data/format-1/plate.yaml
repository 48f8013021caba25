format: 1
size: [48, 32]
colors:
  ink: {lightness: [40, 70]}
  left: [navy, teal]
  right: gold
  pale: {like: left, lighten: 10}
  shade: {multiply: [right, left]}
shapes:
  - {rect: [0, 0, 24, 32], gradient: [left, pale]}
  - {polygon: [[24, 0], [48, 0], [48, 32], [24, 32]], color: right}
  - {rect: [24, 0, 24, 4], color: shade, shadow: true, soft: 2}
  - {mask: mask.png, at: [6, 10, 12, 12], color: ink, target: a}
  - {ring: [36, 16, 2, 6], color: ink, target: b}
contrast: {between: [ink, right], at_least: 1.5}
goal: {differ: [a, b]}
