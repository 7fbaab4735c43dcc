#!/bin/sh
# Rebuild the bundled model, in about five minutes. Run it from the project's root, with a
# Python that has python-crfsuite:
#   PYTHON=.venv/bin/python sh examples/ingredient_model/build.sh train.jsonl.gz build
# The folder gets full.json.gz (full precision, no rules), derived.json and ingredients-en.json.gz.
set -eu
data=$1 out=$2 here=$(dirname "$0") python=${PYTHON:-python3}
export PYTHONPATH=.
mkdir -p "$out"

"$python" "$here/train.py" "$data" "$out/full.json.gz"
"$python" -m purecrf rules "$data" -o "$out/derived.json"
"$python" -m purecrf convert "$out/full.json.gz" "$out/ingredients-en.json.gz" \
    --prune 0.01 --quantize 12 --constraints "$here/history.json" \
    --constraints "$here/obligation.json" --constraints "$out/derived.json"
