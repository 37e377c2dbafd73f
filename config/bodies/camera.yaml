# A real camera's limits, on wheels that slip.
retina: {view: 62, blind: 0.8}
shuffle: true
noise: {step: 0.05, turn: 3, range: 0.05}
actions:
  step: {forward: 1}
  left47: {turn: 47}
  right47: {turn: -47}
  left23: {turn: 23}
  right23: {turn: -23}
primaries:
  forward: {action: step, valence: 5}
  bump: {action: step, valence: -10, touching: wall}
  eat: {action: step, valence: 50, touching: prey}
  left47: {valence: -3}
  right47: {valence: -3}
  left23: {valence: -3}
  right23: {valence: -3}
