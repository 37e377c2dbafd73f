# One entry of a mapping from names to numbers.
string name
float64 value
