name: after-image
description: Stare at the left dot for half a minute, then at the right one. The white disc takes on the opposite color.
origin: Albers (1963), Interaction of Color
caveat: The observer looks at one instant. It knows nothing of what the eye saw before, so it cannot predict this.
degrees: 20
size: [64, 32]
scoring_size: 64
colors:
  disc: free
shapes:
  - {rect: [0, 0, 64, 32], color: black}
  - {circle: [16, 16, 10], color: disc}
  - {circle: [48, 16, 10], color: white}
  - {circle: [16, 16, 0.4], color: black, repeat: {count: 2, step: [32, 0]}}
examples: [{disc: "#ff1e14"}, {disc: "#ffe100"}, {disc: "#00c83c"}, {disc: "#1e50ff"}]
