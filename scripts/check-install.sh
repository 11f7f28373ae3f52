#!/usr/bin/env bash
# Installs Pawl in a temporary folder with the node and npm on the path, and uses it there.
#   (default)  the file that `npm pack` makes, globally and with no install scripts, as docs/deploy.md says
#   --git      this repository's HEAD by its git URL, into a project, with npm's own policy on install scripts
#   --ros      also a task over ROS 2, on `pawl sim`. It needs the bed that scripts/ros-bed-setup.sh makes.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bed=${PAWL_ROS_DIR:-$root/.ros}
source=pack ros=false
for flag; do
  case $flag in
    --git) source=git ;;
    --ros) ros=true ;;
    *) echo "Usage: scripts/check-install.sh [--git] [--ros]" >&2 && exit 2 ;;
  esac
done
if $ros && [[ ! -f $bed/env.sh ]]; then
  echo "--ros needs the ROS bed. Run scripts/ros-bed-setup.sh first." >&2
  exit 2
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Nothing may come from the checkout, or from a ROS that happens to be sourced.
PATH=$(tr : '\n' <<<"$PATH" | grep -v '/node_modules/\.bin$' | paste -sd :)
unset NODE_PATH ROS_DISTRO AMENT_PREFIX_PATH npm_config_local_prefix
headers=$(node -p 'path.resolve(process.execPath, "../..")')
[[ -d $headers/include/node ]] && export npm_config_nodedir=$headers
export ONNXRUNTIME_NODE_INSTALL=skip npm_config_prefer_offline=true npm_config_audit=false npm_config_fund=false
step() { echo "== [${SECONDS} s] $*"; }

step "Node $(node --version), npm $(npm --version), from $source"
cd "$work"
if [[ $source == pack ]]; then
  where=(--global --prefix "$work")
  modules=$work/lib/node_modules pawl=$work/bin/pawl
  npm install "${where[@]}" --ignore-scripts "./$(npm pack --silent "$root" | tail -n 1)"
else
  where=()
  modules=$work/node_modules pawl=$work/node_modules/.bin/pawl
  echo '{ "private": true }' >package.json
  npm install --allow-git=all "git+file://$(git -C "$root" rev-parse --path-format=absolute --git-common-dir)#$(git -C "$root" rev-parse HEAD)"
fi

if [[ ! -d $modules/pawl/build ]]; then
  step "unbuilt, it says how to build it"
  said=$("$pawl" run 2>&1) && exit 1
  grep -F "Run \"npm run build:native\" in $modules/pawl/" <<<"$said" || { echo "$said" && exit 1; }
  npm explore "${where[@]}" pawl -- npm run build:native >build.log 2>&1 || { cat build.log && exit 1; }
fi

step "without ROS"
node "$root/test/install/embedded.js" "$pawl"

if $ros; then
  step "with ROS"
  # Its bundled binaries are for Ubuntu. The bed's takes their place, and like them serves every Node.
  built=$bed/node/node_modules/rclnodejs
  npm install "${where[@]}" --allow-git=all --ignore-scripts "rclnodejs@$(node -p "require('$built/package.json').version")"
  install -D "$built/build/Release/rclnodejs.node" "$modules/rclnodejs/build/Release/rclnodejs.node"
  source "$bed/env.sh"
  unset NODE_PATH
  "$(dirname "$pawl")/generate-ros-messages" >messages.log 2>&1
  node "$root/test/install/over-ros.js" "$pawl"
fi
step passed
