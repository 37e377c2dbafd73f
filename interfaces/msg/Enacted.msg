# What came of one cycle. A feature is cell * channels + channel.
int64 cycle
int64 intended  # -1 under teleoperation
int64 primary
bool sighted  # whether this primary gave a view at all
int32[] seen  # the features that were on, ascending
int32[] unknown  # the cells that the sensor could not judge, ascending
bool learning
bool displaced  # the agent was put somewhere else before this cycle
