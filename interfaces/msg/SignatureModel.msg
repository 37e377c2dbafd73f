# The learned signatures.
int64 version  # the cycle at which it was fitted
int64 visual_version  # the same for its visual part, which is refitted less often
int64 since  # the cycle at which moves were last found to do something new

# Signatures of primaries: `feature` being on brings `primary` about with this probability.
int32[] primary
int32[] feature
float64[] strength

# Signatures of visual interactions: what `source` shows, `cell` shows after `move`.
int32[] move  # a primary, or -1 for cells that are on in the same view
int32[] cell
int32[] source
float64[] score
