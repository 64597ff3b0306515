#!/bin/sh
# Plays the clips of a folder into Wilco and into Pipecat, with no network but loopback.
set -eu
[ -d "${1:-}" ] || { echo "Name a folder of clips: make bench-peer CLIPS=folder. docs/performance.md says which we use."; exit 2; }
clips=$(cd "$1" && pwd)
cd "$(dirname "$0")"
target=$(cd ../../.. && pwd)/target
peer=$target/interop-pipecat

if [ -z "${WILCO_IS_OFFLINE:-}" ]; then
  sh ../../../.ci/install-tools interop
  echo "Installing Pipecat and its copy of Whisper into target/interop-pipecat, unless they are there."
  [ -d "$peer" ] || python3 -m venv "$peer"
  "$peer/bin/pip" install -q --disable-pip-version-check -r requirements.txt
  [ -f "$peer/whisper/tokenizer.json" ] || "$peer/bin/python" whisper_for_ctranslate2.py "$peer/whisper"
  WILCO_IS_OFFLINE=1 exec unshare --user --map-root-user --net sh -c 'ip link set lo up && exec sh run.sh "$0"' "$clips"
fi

home=$(mktemp -d)
"$peer/bin/python" scripted_model.py 18080 &
model=$! pipecat=
trap 'kill $model $pipecat; rm -rf "$home"' EXIT
trap exit INT TERM
bench() { "$target/release/wilco" --home "$home" bench "$clips" --longest 7 --longest-pause 0.5 --idle 1 "$@"; }

for recogniser in whisper-base parakeet-v3; do
  printf '\nWilco with %s\n' $recogniser
  [ -d "$WILCO_MODELS/$recogniser" ] || { echo "Left out: \`wilco models pull $recogniser\` has not been run."; continue; }
  cat > "$home/config.toml" <<END
models.dialog = { provider = "api", via = "scripted", model = "any" }
providers.api.scripted = { base_url = "http://127.0.0.1:18080/v1", family = "gpt" }
voice.asr_model = "$recogniser"
END
  bench
done

for turn_taking in default tuned; do
  printf '\nPipecat, %s\n' $turn_taking
  HF_HUB_OFFLINE=1 "$peer/bin/python" server.py $turn_taking "$peer/whisper" "$WILCO_MODELS/en_US-ljspeech-medium" &
  pipecat=$!
  bench --socket ws://127.0.0.1:18081
  kill $pipecat
  wait $pipecat || true
  pipecat=
done
