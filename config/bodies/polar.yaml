# A noisy polar retina, whose rings deepen outwards.
retina: {shape: polar, growth: 1.1}
shuffle: true
noise: {step: 0.02, turn: 1, missed: 0.1, spurious: 0.5}
