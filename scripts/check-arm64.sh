#!/usr/bin/env bash
# Compiles and links every addon of binding.gyp for arm64, with Debian's g++-aarch64-linux-gnu.
# With --test, it then runs the native tests for arm64 under Debian's qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."

need() {
  command -v "$1" >/dev/null && return
  echo "$1 is missing. Run: apt-get install $2" >&2
  exit 2
}

if [[ $# -gt 1 || ${1:---test} != --test ]]; then
  echo "Usage: scripts/check-arm64.sh [--test]" >&2
  exit 2
fi
need aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
[[ $# -eq 0 ]] || need qemu-aarch64 qemu-user
export CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++

# In a copy, so that this computer's own build stays.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r binding.gyp native "$work"
ln -s "$PWD/node_modules" "$work"
nodedir=$(node -p 'path.resolve(process.execPath, "../..")')
npx node-gyp rebuild --directory "$work" --arch arm64 --nodedir "$nodedir" --jobs "${JOBS:-max}" --silent >/dev/null
for addon in "$work"/build/Release/*.node; do
  aarch64-linux-gnu-readelf --file-header "$addon" | grep -q AArch64
  echo "built for arm64: $(basename "$addon")"
done

[[ $# -eq 1 ]] || exit 0
for test in test/native/*_test.cpp; do
  # It counts through AddressSanitizer, and these are built without.
  [[ $test != */allocation_test.cpp ]] || continue
  program=$(node --input-type=module -e '
    import { build, OPTIMISED } from "./test/native/build.js";
    console.log(await build(process.argv[1], OPTIMISED));' "$PWD/$test")
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$program" >/dev/null
  echo "passed under qemu: $(basename "$test")"
done
