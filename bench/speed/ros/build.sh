#!/usr/bin/env bash
# Builds the driver and the echo into the given folder. It runs inside the ROS test bed.
set -euo pipefail
out=$1
here=$(dirname "$0")
prefix=${AMENT_PREFIX_PATH##*:}
includes=()
for package in "$prefix"/include/*/; do includes+=(-isystem "$package"); done
libraries=(-lrcl -lrmw -lrmw_fastrtps_cpp -lrcutils -lrosidl_runtime_c)
for package in sensor_msgs std_msgs trajectory_msgs; do
  libraries+=("-l${package}__rosidl_generator_c" "-l${package}__rosidl_typesupport_c")
done

mkdir -p "$out"
for name in driver echo; do
  [[ $out/$name -nt $here/$name.cpp && $out/$name -nt $here/node.hpp ]] && continue
  # The wheels' C libraries need libpython.
  c++ -std=c++17 -O2 -Wall -Wextra "${includes[@]}" "$here/$name.cpp" -o "$out/$name" \
    -L"$prefix/lib" -Wl,--no-as-needed "${libraries[@]}" -lpython3.11
done
