#!/bin/sh
# Installs the real sayfirst programs, with the Python that they need.
set -eu
cd "$(dirname "$0")"
target=$(cd ../.. && pwd)/target
. ./conda.sh
[ ! -x "$target/interop-sayfirst/bin/sayfirst-daemon" ] || exit 0
from_conda_forge sayfirst python=3.12 pip
"$target/interop-sayfirst/bin/python" -m pip install -q --disable-pip-version-check --root-user-action ignore \
  sayfirst-cli==0.3.3 sayfirst-conformance==0.3.3 sayfirst-control-plane==0.3.3
