"""The stand-in: a pure-Python wheel that installers take for python-crfsuite."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ConstraintError, brief
from ..rules.language import PRESETS, checked_rules, read_rules_file
from .packing import package_files, write_zip

_FOLLOWS = "0.9.12"  # the release of python-crfsuite whose behaviour the stand-in has
_COPY = "_purecrf_standin"  # not "purecrf", which may be installed too, at another version
_TAG = "py3-none-any"
_UNUSED = ("__main__", "cli/", "data/", "ingredients/", "tools/")
_PRESETS = ("ingredients/__init__.py", "ingredients/presets.py")
_LOG_PARSER = "compat/pycrfsuite/_logparser.py"

_INIT = '''"""Not python-crfsuite itself, but purecrf's stand-in for it. It cannot train."""

from . import _dumpparser, _logparser
from ._pycrfsuite import *
'''
_NAMES = f"""from {_COPY}.compat.pycrfsuite import (
    CRFSUITE_VERSION, BaseTrainer, CRFSuiteError, ItemSequence, Tagger, Trainer
)
"""
_TIE = """
import json as _json
from {copy}.compat.installed import tie as _tie

_tie(_json.loads({rules!r}))
"""
_METADATA = """Metadata-Version: 2.1
Name: python-crfsuite
Version: {version}
Summary: Not the real python-crfsuite: purecrf's pure-Python stand-in, which tags but cannot train
License: MIT
Classifier: Private :: Do Not Upload
Requires-Python: >=3.9

`purecrf standin` made this wheel, from purecrf {purecrf}. It has the name of python-crfsuite only
so that it satisfies packages that require that one. It holds none of that project's code, and does
not come from its authors. Keep it with your own requirements, and never upload it to an index.

Rules tied to model files: {rules}
"""
_WHEEL = f"Wheel-Version: 1.0\nGenerator: purecrf\nRoot-Is-Purelib: true\nTag: {_TAG}\n"


def standin_wheel(purecrf: str, rules_for: Mapping[str, Sequence[str]]) -> tuple[str, bytes]:
    """The wheel's file name and bytes, given purecrf's version.

    `rules_for` maps model files to presets and rules files, which the wheel then applies.
    """
    sources = package_files()
    rules = json.dumps({name: list(map(_packed, rules_for[name])) for name in sorted(rules_for)})
    version, names = f"{_FOLLOWS}+purecrf.{purecrf}", _NAMES
    if rules_for:  # installers skip a version that they already have
        version += f".r{zlib.crc32(rules.encode()):08x}"
        names += _TIE.format(copy=_COPY, rules=rules)
    info = f"python_crfsuite-{version}.dist-info"
    texts = {
        "pycrfsuite/__init__.py": _INIT,
        "pycrfsuite/_pycrfsuite.py": names,
        "pycrfsuite/_dumpparser.py": f"from {_COPY}.compat.pycrfsuite._dumpparser import *\n",
        f"{info}/METADATA": _METADATA.format(version=version, purecrf=purecrf, rules=rules),
        f"{info}/WHEEL": _WHEEL,
        f"{info}/top_level.txt": f"{_COPY}\npycrfsuite\n",
    }
    entries = {name: text.encode() for name, text in texts.items()}
    entries.update(
        {
            f"{_COPY}/{n}": data
            for n, data in sources.items()
            if n in _PRESETS or not n.startswith(_UNUSED)
        }
    )
    # Defined under its real name, so that a CRF pickled here also loads with python-crfsuite.
    entries["pycrfsuite/_logparser.py"] = sources[_LOG_PARSER]
    entries[f"{info}/RECORD"] = f"{_record(entries)}{info}/RECORD,,\n".encode()
    file = io.BytesIO()
    write_zip(file, entries, compress=False)  # builds of zlib differ, and users pin the hash
    return f"python_crfsuite-{version}-{_TAG}.whl", file.getvalue()


def _packed(source: str) -> object:
    """A preset's name, or what a rules file holds: the file will not be where the wheel runs."""
    if source == "stored" or source in PRESETS:
        return source
    try:
        rules = read_rules_file(source)
        if not isinstance(rules, dict):
            raise ConstraintError(f"rules are a JSON object, not {brief(rules)}")
        checked_rules(rules, _strings(rules))  # there is no model yet, so any label will do
    except ConstraintError as error:
        raise ConstraintError(f"{source}: {error}") from None
    return rules


def _strings(rules: dict[str, Any]) -> list[str]:
    """Every string in the rules that could be a label."""
    values = list(rules.values())
    for value in values:  # the list grows, as recursion could go too deep
        if isinstance(value, dict):
            values += [*value, *value.values()]
        elif isinstance(value, list):
            values += value
    return sorted({value for value in values if isinstance(value, str)})


def _record(entries: Mapping[str, bytes]) -> str:
    lines = []
    for name, data in sorted(entries.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
        lines.append(f"{name},sha256={digest.decode()},{len(data)}\n")
    return "".join(lines)
