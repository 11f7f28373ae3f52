"""LIBERO as a ROS 2 robot, on the parts of the bed."""
