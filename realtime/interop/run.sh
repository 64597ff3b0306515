#!/bin/sh
# Installs the pinned programs, then runs the interop tests with an empty environment and no network but loopback.
set -eu
cd "$(dirname "$0")"
sh ../../.ci/install-tools interop
if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo "Installing the pinned agent programs into realtime/interop/node_modules."
  npm ci --ignore-scripts --loglevel=error
fi
tests=$(cargo test --workspace --locked --test interop --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable .*(\(.*\))$/\1/p')
[ -n "$tests" ] || exit 1
cd ../..
exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec env -i PATH="$1" "$0"' "$tests" "$(dirname "$(command -v node)")"
