name: koffka-ring
description: A ring of one color looks like two once its halves slide apart.
origin: Koffka (1935), Principles of Gestalt Psychology; the shifted form is Adelson's (2000)
direction: contrast
degrees: 16
size: [48, 32]
reveal: fade
colors:
  ring: free
  left: free
  right: free
marks: [left, right]
shapes:
  - {rect: [0, 0, 24, 32], color: left}
  - {rect: [24, 0, 24, 32], color: right}
  - {ring: [24, 13.5, 5.5, 10.5], arc: [90, 270], color: ring, target: left}
  - {ring: [24, 18.5, 5.5, 10.5], arc: [270, 90], color: ring, target: right}
goal: {differ: [left, right]}
