# A step is nearly two and a half of its cells. Every list is in another order, under other names.
retina: {rows: 17, columns: 32, cell: 0.41}
shuffle: true
colours: [green, blue, red]
actions:
  c: {turn: -38}
  a: {turn: 82}
  e: {forward: 1}
  d: {turn: -67}
  b: {turn: 27}
primaries:
  one: {action: e, valence: 50, touching: prey}
  two: {action: a, valence: -3}
  three: {action: d, valence: -3}
  four: {action: e, valence: -10, touching: wall}
  five: {action: b, valence: -3}
  six: {action: e, valence: 5}
  seven: {action: c, valence: -3}
