name: steady-logo
description: A logo looks the same on a light and a dark theme, and stays legible, only if each has a color of its own.
origin: The contrast of 3 is WCAG 2.1's for graphics (criterion 1.4.11)
direction: contrast
degrees: 16
size: [32, 32]
reveal: fade
colors:
  logo: {lightness: [50, 62], chroma: [30, 70]}
  night: {lightness: [40, 62], chroma: [10, 80]}
  light: "#fafafa"
  dark: "#161616"
contrast:
  - {between: [logo, light], at_least: 3}
  - {between: [night, dark], at_least: 3}
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: light}
      - {mask: logo.png, at: [5, 5, 22, 22], color: logo, target: light}
  - shapes:
      - {rect: [0, 0, 32, 32], color: dark}
      - {mask: logo.png, at: [5, 5, 22, 22], color: night, target: dark}
goal: {steady: [light, dark]}
