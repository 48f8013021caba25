name: snake
description: Diamonds of one color look unlike in what seem to be bands of light and shade.
origin: Adelson (2000), Lightness Perception and Lightness Illusions
direction: contrast
degrees: 16
size: [48, 32]
reveal: fade
colors:
  paper: {lightness: [78, 100], chroma: [0, 30]}
  ink: {lightness: [55, 85], chroma: [0, 40]}
  shade: {lightness: [58, 80], chroma: [0, 25]}
  disc: {lightness: [75, 100], chroma: [0, 40]}
  diamond: {multiply: [disc, shade]}
  shaded_ink: {multiply: [ink, shade]}
apart: [[paper, ink]]
shapes:
  - {rect: [0, 0, 48, 32], color: paper}
  # A winding snake of ink, with the edge of a band of shade along each of its sides.
  - {rect: [0, 16, 48, 16], color: ink}
  - {ellipse: [6, 16, 6, 3], color: ink, repeat: {count: 3, step: [24, 0]}}
  - {ellipse: [18, 16, 6, 3], color: paper, repeat: {count: 2, step: [24, 0]}}
  - {ellipse: [18, 0, 6, 3], color: ink, repeat: {count: 2, step: [24, 0]}}
  - {ellipse: [6, 32, 6, 3], color: paper, repeat: {count: 2, step: [24, 0]}}
  - {polygon: [[18, 5], [22, 9], [18, 13], [14, 9]], color: diamond, target: top, inducer: paper, repeat: {count: 2, step: [24, 0]}}
  - {polygon: [[6, 19], [10, 23], [6, 27], [2, 23]], color: disc, target: bottom, inducer: shaded_ink, repeat: {count: 2, step: [24, 0]}}
  - {rect: [0, 16, 48, 16], color: shade, shadow: true}
goal: {differ: [top, bottom]}
