#!/bin/sh
# Create .venv if need be, and install the project there at the versions in constraints.txt.
# With --uv-only, stop once uv is installed.
set -eu
cd "$(dirname "$0")/.."

fail() {
    echo "$*" >&2
    exit 1
}

suitable() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    for name in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if suitable "$name"; then
            echo "$name"
            return
        fi
    done
    fail "factmend needs Python 3.11 or later, and none is on PATH." \
        "Install one, or name it: make setup PYTHON=/path/to/python"
}

pip() {
    .venv/bin/python -m pip --disable-pip-version-check "$@"
}

# uv does not read pip's settings, so it would go round a mirror that the user has chosen.
pip_has_own_index() {
    pip config list | grep -Eq '\.(index-url|extra-index-url|no-index)='
}

if [ -n "${PYTHON:-}" ] && ! suitable "$PYTHON"; then
    fail "factmend needs Python 3.11 or later, but $PYTHON is" \
        "$("$PYTHON" --version 2>/dev/null || echo "older or missing")."
fi

# Without pip, its creation was interrupted or its interpreter has gone.
if ! suitable .venv/bin/python || ! pip --version >/dev/null 2>&1; then
    python=${PYTHON:-$(find_python)}
    echo "Creating .venv with $("$python" --version)"
    "$python" -m venv --clear .venv ||
        fail "Could not create .venv. On Debian and Ubuntu, install python3-venv."
fi

pip install --quiet --constraint constraints.txt uv || echo "Could not install uv." >&2
[ "${1:-}" != --uv-only ] || exit 0

if ! pip_has_own_index; then
    .venv/bin/uv pip install --compile-bytecode --system-certs --python .venv/bin/python \
        --constraints constraints.txt --build-constraints constraints.txt --editable '.[dev]' &&
        exit 0
    echo "uv failed, so trying pip, which is slower." >&2
fi
pip install --constraint constraints.txt --editable '.[dev]'
