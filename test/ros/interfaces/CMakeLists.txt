# Builds one folder here as a stand-in for the upstream package of its name, which has no wheel. Each has only the
# types that Pawl uses, with upstream's fields. scripts/ros-bed-setup.sh lays this file in a copy of the folder.
cmake_minimum_required(VERSION 3.16)
get_filename_component(name "${CMAKE_SOURCE_DIR}" NAME)
project(${name})

foreach(needed ament_cmake rosidl_default_generators geometry_msgs sensor_msgs)
  find_package(${needed} REQUIRED)
endforeach()
# rclpy and rclnodejs load only the C type support, and that for C++ is half of the build.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
file(GLOB types RELATIVE "${CMAKE_SOURCE_DIR}" msg/* srv/* action/*)
rosidl_generate_interfaces(${name} ${types} DEPENDENCIES geometry_msgs sensor_msgs)
ament_package()
