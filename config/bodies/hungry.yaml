# The shark, with an appetite: it hunts when it is hungry, and shuns prey when it is full.
needs:
  hunger:
    start: 1
    rise: 0.005
    eased_by: {eat: 0.25}
    valences: {eat: [-30, 50]}
