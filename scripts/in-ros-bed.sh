#!/usr/bin/env bash
# Runs a command in the ROS test bed's environment, setting the bed up first if it must.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/ros-bed-setup.sh"
source "${PAWL_ROS_DIR:-$root/.ros}/env.sh"
export PYTHONPATH=$root/test/ros
exec "$@"
