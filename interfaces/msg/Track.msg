# Consecutive cycles of a simulation: the primary enacted in each, and where it left the body.
int64 cycle  # the last of them
int32[] primary
float64[] x  # in tiles of the map
float64[] y
Thing[] things  # as the last cycle left them
