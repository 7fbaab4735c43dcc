"""What the slow tests and benchmarks take from conda-forge's nltk_data."""

import json
import pickle
import shutil
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache"
NAME = "averaged_perceptron_tagger"
CORPORA = ["treebank/raw", "treebank/tagged", "sinica_treebank/raw"]


def nltk_data():
    """A folder for $NLTK_DATA, with ingredient-parser's English tagger, and CORPORA in corpora/."""
    folder = CACHE / "nltk"
    done = folder / "kept.txt"
    if not done.exists() or done.read_text().split() != CORPORA:
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:  # the whole package is 3 GB
            package = CACHE / "nltk_data"  # a copy that is already there is used, and left
            if not package.exists():
                package = Path(scratch) / "nltk_data"
                create = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "--no-deps"]
                subprocess.run([*create, "-p", package, "nltk_data"], check=True)
            keep_tagger(package / "lib/nltk_data/taggers", folder / f"taggers/{NAME}_eng")
            keep_corpora(package / "lib/nltk_data/corpora", folder / "corpora")
        done.write_text("\n".join(CORPORA))
    return folder


def keep_tagger(source, folder):
    """conda-forge has the tagger as a pickle, and NLTK now wants JSON."""
    if (folder / f"{NAME}_eng.classes.json").exists():
        return
    weights, tagdict, classes = pickle.loads((source / NAME / f"{NAME}.pickle").read_bytes())
    folder.mkdir(parents=True, exist_ok=True)
    for part, value in {"weights": weights, "tagdict": tagdict, "classes": sorted(classes)}.items():
        (folder / f"{NAME}_eng.{part}.json").write_text(json.dumps(value))


def keep_corpora(source, folder):
    for name in CORPORA:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (source / name).is_dir():
            shutil.copytree(source / name, folder / name, dirs_exist_ok=True)
        else:
            shutil.copyfile(source / name, folder / name)
