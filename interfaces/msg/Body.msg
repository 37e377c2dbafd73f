# All that the learner is told about itself.
Primary[] primaries
int64 cells
int64 channels
Need[] needs
