"""The ROS nodes of the agent, and what all nodes share. Nodes only convert and forward."""
