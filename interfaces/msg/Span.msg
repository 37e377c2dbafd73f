# A valence or coefficient that a need carries.
string name
float64 at_0  # its value while the need's level is 0
float64 at_1
