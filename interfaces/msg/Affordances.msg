# The remembered things that afford an interaction, nearest first for each primary.
int32[] primary  # -1 for a thing whose affordances are still unknown
float64[] certitude
float64[] x
float64[] y

# The shortest sequence to each, enactable or not, is steps[start[i]:start[i + 1]].
int32[] start
int32[] steps
float64[] distance  # in interactions, if it is not the length of the sequence
