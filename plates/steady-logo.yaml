name: steady-logo
description: A logo color that stays legible, and changes as little as it can, on a light and a dark theme.
origin: The contrast of 3 is WCAG 2.1's for graphics (criterion 1.4.11)
direction: contrast
degrees: 16
size: [32, 32]
reveal: fade
colors:
  logo: {chroma: [30, 70]}
  light: "#fafafa"
  dark: "#161616"
contrast:
  - {between: [logo, light], at_least: 3}
  - {between: [logo, dark], at_least: 3}
panels:
  - shapes:
      - {rect: [0, 0, 32, 32], color: light}
      - {mask: logo.png, at: [5, 5, 22, 22], color: logo, target: light}
  - shapes:
      - {rect: [0, 0, 32, 32], color: dark}
      - {mask: logo.png, at: [5, 5, 22, 22], color: logo, target: dark}
goal: {steady: [light, dark]}
