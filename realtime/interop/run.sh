#!/bin/sh
# Installs the pinned programs, then runs the interop tests with an empty environment and no network but loopback.
set -eu
cd "$(dirname "$0")"
sh ../../.ci/install-tools interop
target=$(cd ../.. && pwd)/target
. ./conda.sh
sh sayfirst.sh
PATH=$target/interop-nodejs/bin:$PATH
[ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ] || { from_conda_forge nodejs nodejs=24; hash -r; }
[ -x "$target/interop-ntfy/bin/ntfy" ] || from_conda_forge ntfy ntfy=2.21
. ./llama.sh
gguf_of HuggingFaceTB/SmolLM2-135M-Instruct 12fd25f77366fa6b3b4b768ec3050bf629380bac >/dev/null
if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo "Installing the pinned agent programs into realtime/interop/node_modules."
  # Not `npm ci`, which refuses a lock file that lacks other systems' optional packages.
  npm install --no-save --ignore-scripts --loglevel=error
fi
tests=$(cargo test --workspace --locked --test interop --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable .*(\(.*\))$/\1/p')
[ -n "$tests" ] || exit 1
cd ../..
exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec env -i "$@"' sh \
  PATH="$(dirname "$(command -v node)")" "$tests" "$@"
