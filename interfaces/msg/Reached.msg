# How far a node has come.
int64 cycle
