#!/usr/bin/env bash
# Runs a command in the ROS test bed with LIBERO laid over it, installing that under .venv-libero/ (or
# $PAWL_LIBERO_DIR) if it must. LIBERO needs an older MuJoCo and robosuite than the bed's, so they come first on the path.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
dir=$(realpath -m "${PAWL_LIBERO_DIR:-$root/.venv-libero}")
requirements=$root/test/ros/libero_bed/requirements.txt
renderer=${MUJOCO_GL:-osmesa}

"$root/scripts/ros-bed-setup.sh"
source "${PAWL_ROS_DIR:-$root/.ros}/env.sh"
if ! cmp -s "$requirements" "$dir/installed.txt"; then
  echo "LIBERO bed: installing under $dir" >&2
  pip install -q --no-deps --no-compile --upgrade --target "$dir" -r "$requirements" >&2
  cp "$requirements" "$dir/installed.txt"
fi
export PYTHONPATH=$root/test/ros:$dir MUJOCO_GL=$renderer OPENBLAS_NUM_THREADS=1
exec "$@"
