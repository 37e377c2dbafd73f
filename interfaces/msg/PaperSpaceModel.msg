# The positions of the 2016 paper's observable space.
int64 version  # the cycle at which they were found

# Position i is the sequence of primaries steps[start[i]:start[i + 1]].
int32[] start
int32[] steps
string trouble  # for the user: why nothing can be detected at a distance
