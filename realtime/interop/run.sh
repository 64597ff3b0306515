#!/bin/sh
# Installs the pinned programs, then runs the interop tests with an empty environment and no network but loopback.
set -eu
cd "$(dirname "$0")"
sh ../../.ci/install-tools interop
target=$(cd ../.. && pwd)/target
# from_conda_forge NAME VERSION
from_conda_forge() {
  command -v micromamba >/dev/null || { echo "$1 $2 comes from conda-forge. Install micromamba first." >&2; exit 1; }
  echo "Installing $1 $2 from conda-forge into target/interop-$1."
  micromamba create -y -q -p "$target/interop-$1" -c conda-forge "$1=$2"
}
PATH=$target/interop-nodejs/bin:$PATH
[ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ] || { from_conda_forge nodejs 24; hash -r; }
[ -x "$target/interop-ntfy/bin/ntfy" ] || from_conda_forge ntfy 2.21
if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo "Installing the pinned agent programs into realtime/interop/node_modules."
  npm ci --ignore-scripts --loglevel=error
fi
tests=$(cargo test --workspace --locked --test interop --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable .*(\(.*\))$/\1/p')
[ -n "$tests" ] || exit 1
cd ../..
exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec env -i "$@"' sh \
  PATH="$(dirname "$(command -v node)")" "$tests" "$@"
