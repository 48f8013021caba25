name: dungeon
description: Squares of one color lean toward the bars that they are seen through.
origin: Bressan (2001), Perception 30
direction: assimilation
degrees: 6
size: [64, 64]
scoring_size: 64
reveal: fade
colors:
  square: {lightness: [70, 90]}  # At the bars' own lightness, the squares melt into them.
  first: {lightness: [20, 60]}
  second: {lightness: [20, 60]}
marks: {left: [14, 50], right: [14, 50]}
panels:
  - shapes:
      - {rect: [0, 0, 64, 64], color: first}
      - {rect: [1, 1, 2, 2], color: second, repeat: &all [{count: 16, step: [4, 0]}, {count: 16, step: [0, 4]}]}
      - {rect: [21, 21, 2, 2], color: square, target: left, repeat: &middle [{count: 6, step: [4, 0]}, {count: 6, step: [0, 4]}]}
  - shapes:
      - {rect: [0, 0, 64, 64], color: second}
      - {rect: [1, 1, 2, 2], color: first, repeat: *all}
      - {rect: [21, 21, 2, 2], color: square, target: right, repeat: *middle}
goal: {differ: [left, right]}
