"""The ROS nodes that show a run to its user."""
