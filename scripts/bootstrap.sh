# shellcheck shell=bash
# Sourced by the scripts beside it. Finds uv and Python 3.14, installs into .dev/
# whichever is missing, and defines `devtool MODULE [ARGUMENT...]`.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dev=$root/.dev
uv_version=0.12.21
python_request='>=3.14.2,<3.15'

export PATH=$PATH:$dev/uv/bin:$dev/conda-python/bin

fail() {
    echo "$1" >&2
    exit 1
}

uv_python() {
    UV_PYTHON_INSTALL_DIR=$dev/python uv python "$@"
}

find_python() {
    uv python find --system --no-project "$python_request" 2>/dev/null ||
        uv_python find --system --no-project "$python_request" 2>/dev/null
}

install_python() {
    # uv downloads from GitHub, which a machine behind a package mirror cannot reach.
    if command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$dev/conda-python" -c conda-forge \
            "python$python_request" && return
    fi
    uv_python install --no-bin "$python_request"
}

if ! command -v uv >/dev/null; then
    echo "Installing uv into .dev/" >&2
    python3 -m pip install -q --root-user-action ignore --target "$dev/uv" "uv==$uv_version" >&2 ||
        fail "Could not install uv with pip. Install it (https://docs.astral.sh/uv/) and try again."
fi

if ! python=$(find_python); then
    echo "Installing Python 3.14 into .dev/" >&2
    install_python >&2 ||
        fail "Could not download Python 3.14. Install it, or micromamba, and try again."
    python=$(find_python)
fi

devtool() {
    PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH} exec "$python" -m "scripts.devtools.$1" "${@:2}"
}
