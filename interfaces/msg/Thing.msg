# Something that lies in a simulated world.
int64 kind  # an index into the world's kinds
float64 x  # in tiles of the map
float64 y
