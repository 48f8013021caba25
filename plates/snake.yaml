name: snake
description: Diamonds of one color look unlike in what seem to be bands of light and shade.
origin: Adelson (2000), Lightness Perception and Lightness Illusions
direction: contrast
degrees: 16
size: [60, 40]
scoring_size: 40
reveal: fade
colors:
  paper: {lightness: [88, 100], chroma: [0, 34]}
  ink: {lightness: [58, 74], chroma: [0, 14]}
  shade: {lightness: [52, 68], chroma: [0, 45]}
  disc: {lightness: [90, 100], chroma: [0, 45]}
  diamond: {multiply: [disc, shade]}
  shaded_ink: {multiply: [ink, shade]}
apart: [[paper, ink]]
marks: [top, bottom]
shapes:
  # Snakes of ink wind along the bands of shade, and in and out of their straight edges.
  - {rect: [0, 0, 60, 40], color: paper}
  - {rect: [0, -8, 60, 14], color: ink, repeat: &bands {count: 2, step: [0, 28]}}
  - {ellipse: [0, 6, 5, 3], color: ink, repeat: [{count: 4, step: [20, 0]}, &edges {count: 3, step: [0, 14]}]}
  - {ellipse: [10, 6, 5, 3], color: paper, repeat: [{count: 3, step: [20, 0]}, *edges]}
  - {polygon: [[10, 9.4], [13.6, 13], [10, 16.6], [6.4, 13]], color: diamond, target: top, inducer: paper, repeat: {count: 3, step: [20, 0]}}
  - {polygon: [[20, 23.4], [23.6, 27], [20, 30.6], [16.4, 27]], color: disc, target: bottom, inducer: shaded_ink, repeat: {count: 2, step: [20, 0]}}
  - {rect: [0, -8, 60, 14], color: shade, shadow: true, repeat: *bands}
goal: {differ: [top, bottom]}
