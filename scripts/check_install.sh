#!/bin/sh
# Install factmend as a user would, from the wheel and from a git URL, and run the demo in each.
# The wheel is built from the working tree, through its sdist. Git gives the last commit.
set -eu
cd "$(dirname "$0")/.."
checkout=$PWD
uv=$checkout/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Nothing may lead back to the checkout, or to what earlier runs have cached.
unset PYTHONPATH VIRTUAL_ENV FACTMEND_PLANNER
export UV_SYSTEM_CERTS=1 FACTMEND_CACHE="$work/cache" FACTMEND_PLANNERS="$work/planners"
"$uv" build --quiet --out-dir "$work/dist"
revision=$(git rev-parse HEAD)
cd "$work"

for source in dist/*.whl "git+file://$checkout@$revision"; do
    echo "Installing from $source"
    rm -rf env cache
    "$uv" venv --quiet --python "$checkout/.venv/bin/python" env
    "$uv" pip install --quiet --python env "$source"
    env/bin/factmend demo --json >demo.json
    env/bin/python - <<'PYTHON'
import json
import sys

import factmend
import factmend.server.app
import factmend.server.mcp.app

assert factmend.__file__.startswith(sys.prefix), factmend.__file__
with open("demo.json") as file:
    before, edited, after = (step for step in json.load(file) if step["step"] == "ask")
print("The demo answered:", before["text"], "then", edited["text"], "then", after["text"])
assert "edit" in [hop["origin"] for hop in edited["hops"]]
assert before["text"] and edited["text"] and before["text"] == after["text"] != edited["text"]
PYTHON
done
