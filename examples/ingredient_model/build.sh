#!/bin/sh
# Rebuild the bundled model, in about seven minutes. Run it from the project's root, with a
# Python that has python-crfsuite:
#   PYTHON=.venv/bin/python sh examples/ingredient_model/build.sh build train.jsonl.gz...
# The folder gets full.json.gz (full precision, no rules), derived.json and ingredients-en.json.gz.
set -eu
out=$1 here=$(dirname "$0") python=${PYTHON:-python3}
shift
export PYTHONPATH=.
mkdir -p "$out"

"$python" "$here/train.py" "$@" -o "$out/full.json.gz"
"$python" -m purecrf rules "$@" -o "$out/derived.json"
"$python" -m purecrf convert "$out/full.json.gz" "$out/ingredients-en.json.gz" \
    --prune 0.14 --quantize 8 --constraints "$here/history.json" \
    --constraints "$here/obligation.json" --constraints "$out/derived.json"
