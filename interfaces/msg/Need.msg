# An internal state such as hunger: a level from 0 to 1 that valences and coefficients follow.
string name
float64 rise  # in each cycle
Setting[] eased_by  # by primary: what enacting it takes off the level
Span[] valences
Span[] coefficients
float64 start  # the level at birth
