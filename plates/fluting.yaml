name: fluting
description: Even steps between two colors look hollowed, like the flutes of a column.
origin: Chevreul (1839); Albers (1963), Interaction of Color
direction: contrast
degrees: 16
size: [56, 32]
reveal: lift
colors:
  first: {lightness: [80, 96]}  # It is the steps in lightness that look hollowed.
  last: {lightness: [15, 35]}
  second: {mix: [first, last], amount: 0.1667}
  third: {mix: [first, last], amount: 0.3333}
  middle: {mix: [first, last]}
  fifth: {mix: [first, last], amount: 0.6667}
  sixth: {mix: [first, last], amount: 0.8333}
marks: {left: [20, 22], right: [36, 22]}
shapes:
  - {stripes: [0, 0, 56, 32], width: 8, color: [first, second, third, middle, fifth, sixth, last], lifts: true}
  - {rect: [24, 0, 8, 32], color: middle}
  - {rect: [24, 8, 2, 16], color: middle, target: left, inducer: first}
  - {rect: [30, 8, 2, 16], color: middle, target: right, inducer: last}
goal: {differ: [left, right]}
