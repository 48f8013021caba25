name: dungeon
description: Squares of one color lean toward the bars that they are seen through.
origin: Bressan (2001), Perception 30
direction: assimilation
size: [32, 32]
reveal: fade
colors:
  square: free
  first: free
  second: free
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: first}
      - {rect: [1, 1, 2, 2], color: second, repeat: &all [{count: 8, step: [4, 0]}, {count: 8, step: [0, 4]}]}
      - {rect: [9, 9, 2, 2], color: square, target: left, repeat: &middle [{count: 4, step: [4, 0]}, {count: 4, step: [0, 4]}]}
  - shapes:
      - {rect: [0, 0, 32, 32], color: second}
      - {rect: [1, 1, 2, 2], color: first, repeat: *all}
      - {rect: [9, 9, 2, 2], color: square, target: right, repeat: *middle}
goal: {differ: [left, right]}
