"""A robosuite robot behind ROS 2, and what drives and scores it. It shares no code with Pawl."""
