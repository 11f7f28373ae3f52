"""Starts `pawl daemon` on one cell: ros2 launch pawl cell.launch.py config:=/path/to/cell.yaml"""

import os
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

# The journal is kept here, so it must not depend on the folder that launch is run from.
OUT = Path(os.environ.get("ROS_HOME", "~/.ros"), "pawl").expanduser()
# Launch would otherwise kill Pawl 10 s after Ctrl-C, which on a slow disk may be before its recording has closed.
STOP_SECONDS = "30"
OPTIONAL = {
    "namespace": "The node's namespace.",
    "params_file": "A ROS parameter file, with keys of the cell file.",
    "use_sim_time": "true follows /clock.",
    "autostart": "false waits for a lifecycle manager. Without it, ros.autostart decides.",
}


def daemon(context: LaunchContext) -> list[Node]:
    def given(name: str) -> str:
        return str(LaunchConfiguration(name).perform(context))

    def path(name: str) -> Path:
        return Path(given(name)).expanduser().absolute()

    ros_arguments = ["--params-file", str(path("params_file"))] if given("params_file") else []
    for argument, parameter in (("use_sim_time", "use_sim_time"), ("autostart", "ros.autostart")):
        if given(argument):
            ros_arguments += ["-p", f"{parameter}:={given(argument)}"]
    node = Node(
        package="pawl",
        executable="pawl",
        namespace=given("namespace") or None,
        arguments=["daemon", f"--config={path('config')}", f"--out={path('out')}"],
        ros_arguments=ros_arguments or None,
        output="screen",
        sigterm_timeout=STOP_SECONDS,
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="The cell file."),
            DeclareLaunchArgument("out", default_value=str(OUT), description="Where recordings and the journal go."),
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in OPTIONAL.items()),
            OpaqueFunction(function=daemon),
        ]
    )
