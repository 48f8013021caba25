name: middle-mixture
description: Three opaque papers. The middle one lies halfway between the others, so two sheets seem to cross, one showing through the other.
origin: Albers (1963), Interaction of Color
caveat: The observer predicts colors, and not whether a sheet looks transparent.
degrees: 14
size: [48, 32]
colors:
  first: free
  second: free
  middle: {mix: [first, second]}
shapes:
  - {rect: [0, 0, 48, 32], color: "#f2f2f2"}
  - {rect: [4, 3, 26, 20], color: first}
  - {rect: [18, 9, 26, 20], color: second}
  - {rect: [18, 9, 12, 14], color: middle}
examples:
  - {first: "#f0c832", second: "#d23c3c"}
  - {first: "#3c64c8", second: "#e6aa50"}
  - {first: "#6e3c96", second: "#f096a0"}
  - {first: "#1e7896", second: "#d2dc64"}
