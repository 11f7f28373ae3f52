std_msgs/Header header
uint8 robot_mode
