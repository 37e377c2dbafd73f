# Nothing is where the shark has it: another grid, uneven turns, and other names and orders.
retina: {shape: grid, rows: 12, columns: 25, cell: 0.55, view: 180}
colours: [blue, red, green]
shuffle: true
actions:
  veer: {turn: -52}
  swim: {forward: 1}
  wheel: {turn: 73}
  nudge: {turn: 31}
  spin: {turn: -100}
primaries:
  veer: {valence: -3}
  feed: {action: swim, valence: 50, touching: prey}
  wheel: {valence: -3}
  knock: {action: swim, valence: -10, touching: wall}
  nudge: {valence: -3}
  glide: {action: swim, valence: 5}
  spin: {valence: -3}
