"""Quick checks of Pawl over real ROS 2, against a stand-in arm with no physics."""
