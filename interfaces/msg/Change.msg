# Valences and coefficients that the user has changed.
int64 cycle  # the first in which they hold
Setting[] valences
Setting[] coefficients
