# A plate for illusionlab. Try:
#   illusionlab render FILE disc=gray right=gold --out plate.png
#   illusionlab search FILE
format: 1
description: One disc color on two grounds.

size: [64, 32]          # width and height, in any unit; y runs downward
direction: contrast     # people see a target move away from its ground; or assimilation
degrees: 16             # its width in visual angle: 17 cm on a desk's screen

colors:
  disc: free                    # the search picks it
  left: "#204080"               # fixed; any CSS color. Quote it if it starts with #
  right: {lightness: [40, 90]}  # bounded; also chroma, hue, and gray: true
  # accent: [tomato, teal, gold]        # one of a list; or {from: swatches.gpl}
  # middle: {mix: [left, right]}        # derived; also multiply and like

shapes:                 # painted in order
  - {rect: [0, 0, 32, 32], color: left}             # x, y, width, height
  - {rect: [32, 0, 32, 32], color: right}
  - {circle: [16, 16, 5], color: disc, target: a}   # x, y, radius. A target is measured
  - {circle: [48, 16, 5], color: disc, target: b}
  # Also ellipse, ring, polygon, stripes, checkers and mask; gradient, opacity, shadow and repeat.

goal: {differ: [a, b]}  # or match, steady, or a wish such as {lighter: [a, b]}
