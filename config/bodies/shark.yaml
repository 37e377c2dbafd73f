# The 2016 paper's shark. Lengths are in tiles, angles in degrees, left is positive.
radius: 0.4
retina: {shape: grid, rows: 15, columns: 30, cell: 0.45, view: 180}
colours: [red, green, blue]
actions:
  step: {forward: 1}
  left90: {turn: 90}
  right90: {turn: -90}
  left45: {turn: 45}
  right45: {turn: -45}
primaries:
  forward: {action: step, valence: 5}
  bump: {action: step, valence: -10, touching: wall}
  eat: {action: step, valence: 50, touching: prey}
  left90: {valence: -3}
  right90: {valence: -3}
  left45: {valence: -3}
  right45: {valence: -3}
