#!/bin/sh
# Installs the pinned programs, then runs the interop tests with an empty environment and no network but loopback.
set -eu
cd "$(dirname "$0")"
sh ../../.ci/install-tools interop
own_node=$(cd ../.. && pwd)/target/interop-node
PATH=$own_node/bin:$PATH
if [ "$(node -p 'parseInt(process.versions.node)')" -lt 22 ]; then
  command -v micromamba >/dev/null || { echo "The agents need Node.js 22 or later. Install it, or micromamba." >&2; exit 1; }
  echo "Installing Node.js 24 from conda-forge into target/interop-node."
  micromamba create -y -q -p "$own_node" -c conda-forge nodejs=24
  hash -r
fi
if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo "Installing the pinned agent programs into realtime/interop/node_modules."
  npm ci --ignore-scripts --loglevel=error
fi
tests=$(cargo test --workspace --locked --test interop --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable .*(\(.*\))$/\1/p')
[ -n "$tests" ] || exit 1
cd ../..
exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec env -i "$@"' sh \
  PATH="$(dirname "$(command -v node)")" "$tests" "$@"
