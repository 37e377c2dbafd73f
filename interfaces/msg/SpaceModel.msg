# The learned geometry. Its arrays are empty until one is found.
int64 version  # the cycle at which it was fitted
float64[] cell_x  # NaN for a cell that could not be placed
float64[] cell_y

# Where each primary takes the agent, in the frame that it starts from.
float64[] move_x
float64[] move_y
float64[] move_turn  # radians

# An action's alternatives are asked in this order, and the first that fires is enacted.
int32[] order
float64[] leak  # for each primary, its chance of firing whatever is around

# Signatures in the plane: a thing of this channel near this place fires the primary.
int32[] probe_primary  # -1: an encounter with a colour that is still unfamiliar
int32[] probe_channel
float64[] probe_x
float64[] probe_y
float64[] probe_strength
float64 probe_radius  # how near is near
string trouble  # for the user: why there is still no geometry, long after one was due
