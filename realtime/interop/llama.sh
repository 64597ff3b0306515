# Sourced by the other scripts here, after conda.sh.
[ -x "$target/interop-llama.cpp/bin/llama-server" ] || from_conda_forge llama.cpp 'llama.cpp=9222=cpu*'

# gguf_of REPOSITORY REVISION prints the file's path, and makes the file if it is missing.
gguf_of() {
  model=$target/interop-models/${1##*/}.gguf
  if [ ! -f "$model" ]; then
    echo "Making target/interop-models/${model##*/} from Hugging Face, with Python packages in target/interop-python."
    python3 -m venv "$target/interop-python" || { echo "Install Python 3.10 or later with venv first."; exit 1; }
    "$target/interop-python/bin/pip" install -q --disable-pip-version-check -r requirements.txt
    "$target/interop-python/bin/python" make_gguf.py "$1" "$2" "$model"
  fi >&2
  echo "$model"
}
