name: vanishing-boundaries
description: Where neighboring hues are equally light, the edge between them melts away.
origin: Albers (1963), Interaction of Color; Liebmann (1927)
caveat: The observer predicts colors, and not how sharp an edge looks. Equal lightness also differs a little from screen to screen, and from eye to eye.
degrees: 12
size: [32, 32]
colors:
  ground: free
  even: {like: ground, turn: 22}
  uneven: {like: ground, turn: 22, lighten: -9}
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: ground}
      - {polygon: &leaf [[16, 4], [19, 11], [27, 9], [22, 16], [28, 23], [19, 21], [16, 28], [13, 21], [4, 23], [10, 16], [5, 9], [13, 11]], color: even}
  - shapes:
      - {rect: [0, 0, 32, 32], color: ground}
      - {polygon: *leaf, color: uneven}
examples: [{ground: "#e0a070"}, {ground: "#86b4dc"}, {ground: "#b0b478"}, {ground: "#c098cc"}]
