# Sourced by the other scripts here, which set $target.
# from_conda_forge NAME PACKAGE...
from_conda_forge() {
  name=$1 && shift
  command -v micromamba >/dev/null || { echo "$1 comes from conda-forge. Install micromamba first." >&2; exit 1; }
  echo "Installing $* from conda-forge into target/interop-$name."
  micromamba create -y -q -p "$target/interop-$name" -c conda-forge "$@"
}
