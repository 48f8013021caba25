name: monnier-shevell
description: A ring among alternating rings leans toward its two neighbors.
origin: Monnier and Shevell (2003), Nature Neuroscience 6
direction: assimilation
degrees: 6
size: [32, 32]
scoring_size: 48
reveal: fade
colors:
  ring: {lightness: [50, 80]}  # A dark ring is lost between dark neighbors.
  first: free
  second: free
marks: {left: [2.6, 2.6], right: [2.6, 2.6]}
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: "#777777"}
      - {circle: [16, 16, 15], color: first}
      - {ring: [16, 16, 14, 15], color: second}
      - {ring: [16, 16, 12, 13], color: second}
      - {ring: [16, 16, 10, 11], color: second}
      - {ring: [16, 16, 8, 9], color: ring, target: left}
      - {ring: [16, 16, 6, 7], color: second}
      - {ring: [16, 16, 4, 5], color: second}
      - {ring: [16, 16, 2, 3], color: second}
  - shapes:
      - {rect: [0, 0, 32, 32], color: "#777777"}
      - {circle: [16, 16, 15], color: second}
      - {ring: [16, 16, 14, 15], color: first}
      - {ring: [16, 16, 12, 13], color: first}
      - {ring: [16, 16, 10, 11], color: first}
      - {ring: [16, 16, 8, 9], color: ring, target: right}
      - {ring: [16, 16, 6, 7], color: first}
      - {ring: [16, 16, 4, 5], color: first}
      - {ring: [16, 16, 2, 3], color: first}
goal: {differ: [left, right]}
