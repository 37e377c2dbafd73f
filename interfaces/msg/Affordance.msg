# An interaction that something remembered affords, and the way there.
int64 primary
int32[] sequence
float64 certitude
