"""The ROS nodes of the simulators."""
