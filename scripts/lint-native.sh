#!/usr/bin/env bash
# clang-format and clang-tidy, on the C++ source and its tests.
set -euo pipefail
cd "$(dirname "$0")/.."
headers=$(node -p 'path.resolve(process.execPath, "../../include/node")')

find bench native test -name '*.[ch]pp' -print0 | xargs -0 clang-format --dry-run --Werror
find native test -name '*.cpp' -print0 | xargs -0 -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- \
  -std=c++17 -fno-caret-diagnostics -Wno-psabi -DNAPI_VERSION=8 -DNAPI_CPP_EXCEPTIONS \
  -isystem node_modules/node-addon-api -isystem "$headers"
