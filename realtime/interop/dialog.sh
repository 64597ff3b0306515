#!/bin/sh
# Makes SmolLM3-3B into a GGUF file, then plays natural turns through it with no network but loopback.
set -eu
cd "$(dirname "$0")"
sh ../../.ci/install-tools interop
target=$(cd ../.. && pwd)/target
. ./conda.sh
. ./llama.sh
WILCO_GGUF=${WILCO_GGUF:-$(gguf_of HuggingFaceTB/SmolLM3-3B fcdab600285a1a9288ed2b08a38e2499bb9cca79)}
export WILCO_GGUF
cd ../..
cargo bench --workspace --locked --bench dialog --no-run
exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec cargo bench --workspace --frozen --bench dialog'
