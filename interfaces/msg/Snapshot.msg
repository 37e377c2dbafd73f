# What one stage had learned after a cycle.
int64 cycle
string stage
uint8[] data
