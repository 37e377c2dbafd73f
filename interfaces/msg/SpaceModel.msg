# The learned geometry. Its arrays are empty until one is found.
int64 version  # the cycle at which it was fitted
float64[] cell_x  # NaN for a cell that could not be placed
float64[] cell_y

# Where each primary takes the agent, in the frame that it starts from.
float64[] move_x
float64[] move_y
float64[] move_turn  # radians
