# The interaction that the agent tries next. Primaries are indices into Body.primaries.
int64 cycle  # the cycle about to be lived; a life's first is 1
int64 primary
int32[] sequence  # all that it means to do, starting with `primary`
string reason
bool learning
