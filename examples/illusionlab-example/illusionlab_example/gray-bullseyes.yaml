name: gray-bullseyes
description: The example generator, with three rings and a gray center.
generator: bullseyes
with: {rings: 3}
colors:
  center: {gray: true}
