"""Model files. A new format is a module with `read(data, encoding)`, and a case in `_reader`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import BinaryIO, Optional, Union

from ..core.files import read_file
from ..errors import ModelError, brief, raised_as
from ..model import Model
from ..rules import RuleSet
from ..weights import checked_encoding
from . import crfsuite
from .bundled import FIRST_LINE, model_in_bundle, own_model
from .files import check_size, decompressed, gzipped, read_all, replacing, start_of

Source = Union[str, os.PathLike[str], bytes, bytearray, memoryview, BinaryIO, None]

# As `origin` names them. Their files hold only the model, in the encoding of its training data.
WITH_TEMPLATES = ("CRF++", "CRF++ text", "Wapiti")
_OTHER_SUFFIXES = """.wapiti .crf .model .mod .bin .pkl .pickle .joblib
    .pyz .zip .bz2 .xz .lzma""".split()

_KINDS = {".json": "JSON model", ".crfsuite": "CRFsuite model", ".crfpp": "CRF++ model"}
SAVED_KINDS = tuple(_KINDS.values())  # as `model_kind` names them

_CRFPP_TEXT = rb"(?:(?:version|cost-factor|maxid|xsize):.*\s+){2}"  # the start of its header

_TEXT_PICKLE = rb"[(}\]]|c[\w.]+\n\w+\n"  # how protocols 0 and 1 begin
_JSON_OUTPUT = rb"\[|\{.*\}\r?\n\{"  # an array, or JSON lines
_START_BYTES = 2**16
_UNPACK = "unpack it, and open the model file inside"
_NETWORK = "for a network's CRF layer, see Tagger.decode_scores"
# Sound files that are not read: an offset, the bytes found there, and what to say.
_OTHER_FILES = (
    (
        0,
        (b"PK\x03\x04", b"PK\x05\x06"),
        f"a zip archive; {_UNPACK}. If skops or torch.save wrote it, load it with that "
        f"library and save the CRF with pickle; {_NETWORK}",
    ),
    (0, (b"\x04\x22\x4d\x18",), "compressed with lz4; decompress it with `lz4 -d`"),
    (257, (b"ustar\x0000", b"ustar  \0"), f"a tar archive; {_UNPACK}"),
    (2, (b"\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19",), f"a file from torch.save; {_NETWORK}"),
    (4, (b'\0\0\0\0{"',), f"a safetensors file; {_NETWORK}"),
)


def load(source: Source = None, *, encoding: Optional[str] = None) -> Model:
    """Open a model from a path, bytes or a binary file; with no argument, the bundled one.

    The path may lead into a zip, as in "deps.zip/mylib/model.crfsuite".
    The content decides the format. `encoding` is that of the names in a CRF++, Wapiti
    or CRFsuite model, which those formats do not record; the default is UTF-8. Of a large
    CRF++ model only samples are checked against it, so the error may come during tagging.
    """
    if source is None:
        return own_model(parse)
    if isinstance(source, (bytes, bytearray, memoryview)):
        return parse(bytes(source), encoding)
    if isinstance(source, (str, os.PathLike)):
        if "\0" in os.fsdecode(source):
            raise ModelError(f"{brief(source)} is not a file name")
        try:
            return parse(_content_at(os.fsdecode(source)), encoding)
        except ModelError as error:
            raise ModelError(f"{os.fsdecode(source)}: {error}") from None
    if not hasattr(source, "read") or not isinstance(source.read(0), bytes):
        raise ModelError(f"a model is a path, bytes or a file in binary mode, not {brief(source)}")
    return parse(read_all(source), encoding)


def _content_at(path: str) -> bytes:
    if not os.path.exists(path):  # it may lead into a zip
        with raised_as(ModelError):
            return read_file(path)
    with open(path, "rb", buffering=0) as file:
        return _content(file)


def _content(file: BinaryIO) -> bytes:
    """A binary model does not grow on being opened, so it may be of any size."""
    if file.seekable():
        head = file.read(4)
        file.seek(-len(head), os.SEEK_CUR)
        if _is_binary(head):
            return file.read()
    return read_all(file)


def parse(data: bytes, encoding: str | None) -> Model:
    if _is_bundle(data):
        return model_in_bundle(data, _parse_file)  # which records its own encoding
    return _parse_file(data, encoding)


def _parse_file(data: bytes, encoding: str | None) -> Model:
    encoding = checked_encoding(encoding or "utf-8")
    data = decompressed(data)
    try:
        model = _read_any(data, encoding)
    except ModelError:  # whichever reader took it for its own would call it damaged
        for at, magics, description in _OTHER_FILES:
            if data[at : at + 16].startswith(magics):
                raise ModelError(f"this is {description}") from None
        raise
    model.origin["encoding"] = encoding
    return model


def _read_any(data: bytes, encoding: str) -> Model:
    if not data:
        raise ModelError("the model file is empty")
    if not (read := _reader(data)):
        formats = "JSON, CRFsuite, CRF++, Wapiti or sklearn-crfsuite"
        raise ModelError(f"not a {formats} model; it starts {brief(data[:24])}")
    if not _is_binary(data):
        check_size(len(data))
    return read(data, encoding)


def _reader(data: bytes) -> Callable[[bytes, str], Model] | None:
    """Only the format that is needed is imported: all of them would add a tenth to start-up."""
    text = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(b"lCRF"):
        return crfsuite.read
    if _is_binary(data) or re.match(_CRFPP_TEXT, text):
        from . import crfpp

        return crfpp.read if _is_binary(data) else crfpp.read_text
    if text.startswith(b"#mdl#"):
        from . import wapiti

        return wapiti.read
    if text.startswith((b"{", b"[", b"\xff\xfe", b"\xfe\xff")):
        from . import json_model

        return json_model.read
    if re.match(rb"\x80[\2-\5]", data) or b"__FILE_RESOURCE_DATA__" in data:
        from . import sklearn_pickle

        return sklearn_pickle.read
    return None


def _is_bundle(data: bytes) -> bool:
    return data.startswith(FIRST_LINE + b"PK")


def _is_binary(data: bytes) -> bool:
    """CRF++'s has no magic number, but opens with a version from 100 to 199, in either order."""
    head = data[:4]
    is_crfpp = any(100 <= int.from_bytes(word, "big") < 200 for word in (head, head[::-1]))
    return head == b"lCRF" or (len(head) == 4 and is_crfpp)


def save(model: Model, path: Union[str, os.PathLike[str]], *, separator: str = "\x1f") -> None:
    """Write a model as JSON, or for CRFsuite or CRF++ if the name ends in .crfsuite or .crfpp.

    Those two are in the encoding that the model was opened with.
    A further .gz has it gzipped. A failure leaves `path` as it was.
    `separator="|"` writes the JSON keys that ingredient-parser 2.7.0 reads.
    """
    if not isinstance(model, Model):
        raise ModelError(f"only a Model can be saved, not {brief(model)}")
    data = dump_for(os.fsdecode(path), model, separator)
    with replacing(path) as file:
        file.write(data)


def dump_for(path: str, model: Model, separator: str = "\x1f") -> bytes:
    """The file that `save` writes there."""
    from . import crfpp_writer, json_model

    RuleSet.of(model, None)  # a mistake in the stored rules is found now, not by whoever opens it
    kind = format_for(path)
    if kind == "CRFsuite model":
        data = crfsuite.dump(model)
    elif kind == "CRF++ model":
        data = crfpp_writer.dump(model)
    else:
        data = json_model.dump(model, separator, compress=False)
    return gzipped(data) if path.lower().endswith(".gz") else data


def format_for(path: str) -> str:
    """Which of SAVED_KINDS a name asks for, if a model may be written there."""
    suffix = suffix_of(path)
    if suffix in _OTHER_SUFFIXES:
        advice = "end the name in .json, .json.gz, .crfsuite or .crfpp"
        raise ModelError(f"{path}: purecrf does not write {suffix} files; {advice}")
    kind = _KINDS.get(suffix, "JSON model")
    if os.path.isfile(path) and os.path.getsize(path) and model_kind(path) != kind:
        raise ModelError(f"{path} exists and is no {kind}; give the model a new name")
    return kind


def suffix_of(path: str) -> str:
    """In lower case, and before any .gz."""
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def model_kind(path: str) -> str | None:
    """What `load` would take a file for: one of SAVED_KINDS, "bundle", "other model" or None.

    A model that `load` would go on to refuse, such as a MEMM, is a model all the same.
    """
    from . import crfpp, json_model

    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            start = start_of(file, _START_BYTES)
            if len(start) == _START_BYTES and not _may_begin_model(start):
                return None  # an earlier output may be huge, so the rest is not read
            file.seek(0)
            data = decompressed(_content(file))
    except (ModelError, OSError):
        return None
    if _is_bundle(data):
        return "bundle"
    read = _reader(data)
    if read is json_model.read:  # which is tried on any JSON
        return "JSON model" if json_model.is_model(data) else None
    if read is crfsuite.read:
        return "CRFsuite model"
    if read in (crfpp.read, crfpp.read_text):
        return "CRF++ model"
    return "other model" if read else None


def _may_begin_model(start: bytes) -> bool:
    if re.match(_JSON_OUTPUT, start):
        return False
    return _is_bundle(start) or bool(_reader(start) or re.match(_TEXT_PICKLE, start))
