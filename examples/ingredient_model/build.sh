#!/bin/sh
# Rebuild the bundled model, in about nine minutes on two cores. Run it from the project's root,
# with a Python that has python-crfsuite:
#   PYTHON=.venv/bin/python sh examples/ingredient_model/build.sh build train.jsonl.gz...
# The folder gets all.jsonl (every sentence, with those made by rule), full.json.gz (full precision,
# no rules), derived.json and ingredients-en.json.gz.
set -eu
out=$1 here=$(dirname "$0") python=${PYTHON:-python3}
shift
export PYTHONPATH=.
mkdir -p "$out"

"$python" "$here/train.py" "$@" -o "$out/full.json.gz" --sentences "$out/all.jsonl"
"$python" -m purecrf rules "$out/all.jsonl" -o "$out/derived.json"
# The threshold keeps the file within 420 KB.
"$python" -m purecrf convert "$out/full.json.gz" "$out/ingredients-en.json.gz" \
    --prune 0.135 --quantize 8 --constraints "$here/history.json" \
    --constraints "$here/obligation.json" --constraints "$out/derived.json"
