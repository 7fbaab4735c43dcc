"""Pickles, joblib's files and compressed models."""

import bz2
import copy
import gzip
import io
import lzma
import pickle
import random
import struct
import sys
import tarfile
import warnings
import zipfile
import zlib
from functools import partial

import pytest
from fixtures.make import as_features, sentences
from support import FIXTURES, failure, peer, python, slow

import purecrf
from purecrf import ModelError, Tagger, limits
from purecrf.formats.files import decompressed

MODEL = FIXTURES / "chunks.crfsuite"
STATE = {"__FILE_RESOURCE_DATA__": MODEL.read_bytes()}
ROWS = sentences(1, 30)
X, Y = list(map(as_features, ROWS)), [[row[2] for row in rows] for rows in ROWS]
COMPRESS = {
    "gzip": gzip.compress,
    "zlib": zlib.compress,
    "bz2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
    "lzma": partial(lzma.compress, format=lzma.FORMAT_ALONE, preset=0),
}
KINDS = pytest.mark.parametrize("kind", COMPRESS)
PROTOCOLS = pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@pytest.fixture(scope="module")
def crf():
    return peer("sklearn_crfsuite").CRF(max_iterations=10).fit(X, Y)


@pytest.fixture(scope="module")
def other():
    return peer("sklearn_crfsuite").CRF(max_iterations=2).fit(X, Y)


def dumped(*things, **options):
    file = io.BytesIO()
    for thing in things:
        peer("joblib").dump(thing, file, **options)
    return file.getvalue()


def assert_holds(data, crf):
    model = purecrf.load(data)
    assert model == purecrf.load(crf.modelfile.name)
    assert [Tagger(model).tag(items) for items in X[:3]] == list(map(list, crf.predict(X[:3])))


@PROTOCOLS
def test_a_pickled_estimator(crf, protocol):
    assert_holds(pickle.dumps(crf, protocol), crf)


@KINDS
def test_every_level_of_compression(crf, kind):
    for level in range(1, 10):
        assert_holds(dumped(crf, compress=(kind, level)), crf)


@pytest.mark.parametrize("suffix", ["joblib", "z", "gz", "bz2", "xz", "lzma"])
def test_compression_chosen_by_the_file_name(crf, suffix, tmp_path):
    peer("joblib").dump(crf, tmp_path / f"crf.{suffix}")
    assert_holds(tmp_path / f"crf.{suffix}", crf)


@PROTOCOLS
@pytest.mark.parametrize("compress", [0, True, 3, *COMPRESS])
def test_arrays_around_the_crf(crf, protocol, compress):
    np, encoder = peer("numpy"), peer("sklearn.preprocessing").LabelEncoder
    arrays = [
        *(encoder().fit(np.array(crf.classes_, kind)) for kind in (str, object)),
        *(np.arange(256, dtype="u1"), np.eye(3, order="F"), np.empty(0), np.array(1.5)),
        np.zeros(2, [("a", "i4"), ("b", "U3")]),
        np.frombuffer(MODEL.read_bytes(), "u1"),  # a model's bytes, but no CRF
        "lCRF is the magic",
    ]
    assert_holds(dumped((arrays, crf, arrays[::-1]), protocol=protocol, compress=compress), crf)


def test_a_crf_inside_an_object_array(crf):
    assert_holds(dumped(peer("numpy").array([None, crf])), crf)


@PROTOCOLS
def test_a_search(protocol):
    search = peer("sklearn.model_selection").RandomizedSearchCV(
        peer("sklearn_crfsuite").CRF(max_iterations=5), {"c1": [0.1, 0.5, 1]}, n_iter=2, cv=2
    )
    search.fit(X, Y)
    for compress in (0, 3):
        assert_holds(dumped(search, protocol=protocol, compress=compress), search.best_estimator_)


def test_a_pipeline():
    steps = peer("sklearn.preprocessing").FunctionTransformer(), peer("sklearn_crfsuite").CRF()
    pipeline = peer("sklearn.pipeline").make_pipeline(*steps).fit(X, Y)
    assert_holds(dumped(pipeline, compress=3), pipeline[-1])


@pytest.mark.parametrize("protocol", [0, 4, *slow(1, 2, 3, *range(5, pickle.HIGHEST_PROTOCOL + 1))])
@pytest.mark.parametrize("compress", [0, *COMPRESS])
def test_several_things_in_one_file(crf, other, protocol, compress):
    dump = partial(dumped, protocol=protocol, compress=compress)
    assert_holds(dump(crf.classes_, crf), crf)
    assert_holds(dump([crf, copy.deepcopy(crf)]), crf)
    for data in (dump([crf, peer("numpy").arange(99), other]), dump(crf, other)):
        with pytest.raises(ModelError, match="holds 2 CRF models"):
            purecrf.load(data)


@PROTOCOLS
def test_several_pickles_in_one_file(crf, other, protocol):
    labels, one, two = (pickle.dumps(thing, protocol) for thing in (crf.classes_, crf, other))
    assert_holds(labels + one, crf)
    with pytest.raises(ModelError, match="holds 2 CRF models"):
        purecrf.load(one + two)


def test_estimators_that_hold_no_model(tmp_path):
    make = peer("sklearn_crfsuite").CRF
    for empty in (make(), make(model_filename=str(tmp_path / "model")).fit(X, Y)):
        with pytest.raises(ModelError, match="holds no CRFsuite model"):
            purecrf.load(dumped([peer("numpy").arange(9), empty], compress=3))


def test_a_crf_with_a_model_filename_is_not_counted(crf, tmp_path):
    named = peer("sklearn_crfsuite").CRF(model_filename=str(tmp_path / "model")).fit(X, Y)
    for pair in [named, crf], [crf, named]:
        assert_holds(dumped(pair), crf)


@KINDS
def test_mixed_compression_is_refused(crf, kind):
    # A CRF holds a random file name, so one time in 256 its checksum would end as a pickle does.
    labels, packed = dumped(crf.classes_), dumped(STATE, compress=kind)
    another = dumped(crf.classes_, compress="gzip" if kind == "zlib" else "zlib")
    for data in labels + packed, packed + labels, packed + another:
        with pytest.raises(ModelError, match=r"something else follows it|data after"):
            purecrf.load(data)


def test_pickles_from_python_2():
    data, key = MODEL.read_bytes(), b"__FILE_RESOURCE_DATA__"
    text = b"(dp0\nS'" + key + b"'\np1\nS" + repr(data)[1:].encode() + b"\np2\ns."
    binary = b"\x80\x02}U\x16" + key + b"T" + struct.pack("<I", len(data)) + data + b"s."
    for pickled in (text, binary):
        assert pickle.loads(pickled, encoding="bytes") == {key: data}
        assert purecrf.load(pickled) == purecrf.load(MODEL)


def test_a_pickle_is_never_run(tmp_path):
    class Effect:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    pickled = pickle.dumps([Effect(), {"__FILE_RESOURCE_DATA__": MODEL.read_bytes()}])
    assert purecrf.load(pickled) == purecrf.load(MODEL)
    assert not (tmp_path / "made").exists()


def test_pickles_without_exactly_one_model():
    one, other = ({"__FILE_RESOURCE_DATA__": MODEL.read_bytes() + pad} for pad in (b"", b" "))
    for pickled, message in [
        (pickle.dumps([one, other]), "holds 2 CRF models"),
        (pickle.dumps({"name": "model.crfsuite"}), "holds no CRFsuite model"),
        (pickle.dumps(one)[:5000], "damaged pickle"),
    ]:
        with pytest.raises(ModelError, match=message):
            purecrf.load(pickled)


@pytest.mark.parametrize("content", [pickle.dumps(STATE), MODEL.read_bytes()], ids=["pkl", "crf"])
@pytest.mark.parametrize("name", ["model.pkl", "m", "[1] model"])  # a tar file starts with it
def test_archives_are_named(content, name, tmp_path):
    path, member = tmp_path / "archive", tmp_path / name
    member.write_bytes(content)
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.write(member, name)
        with pytest.raises(ModelError, match=r"is a zip archive; unpack it.*skops or torch"):
            purecrf.load(path)
    for mode, layout in ("w", tarfile.GNU_FORMAT), ("w:gz", tarfile.PAX_FORMAT):
        with tarfile.open(path, mode, format=layout) as archive:
            archive.add(member, name)
        with pytest.raises(ModelError, match="is a tar archive; unpack it"):
            purecrf.load(path)


def test_files_of_tensors_are_named():
    old_torch = pickle.dumps(0x1950A86A20F9469CFC6C, 2) + pickle.dumps(1001, 2) + bytes(64)
    with pytest.raises(ModelError, match=r"from torch\.save.*decode_scores"):
        purecrf.load(old_torch)
    for size in 64, 104, 128, 384:  # some start as a CRF++ model or a pickle does
        header = b'{"__metadata__":{}}'.ljust(size)
        with pytest.raises(ModelError, match=r"safetensors.*decode_scores"):
            purecrf.load(struct.pack("<Q", size) + header)


@PROTOCOLS
def test_a_pickled_wapiti_model_is_named(protocol):
    state = {"__FILE_RESOURCE_DATA__": (FIXTURES / "macros.wapiti").read_bytes()}
    with pytest.raises(ModelError, match=r"^the pickle holds a Wapiti model; .* file of its own"):
        purecrf.load(pickle.dumps(state, protocol))


@PROTOCOLS
def test_damaged_pickles(protocol):
    data = pickle.dumps([STATE, "more"], protocol)
    for damaged in (data[:-1], data[:5000] + b".", data.replace(b"lCRF", b"lCRX")):
        with pytest.raises(ModelError, match="damaged pickle"):
            purecrf.load(damaged)


@pytest.mark.parametrize("escape", [rb"\q", rb"\777", rb"\\\q", rb"\xZZ"])
def test_a_stray_backslash_neither_warns_nor_touches_the_filters(escape, monkeypatch):
    text = repr(MODEL.read_bytes())[1:].encode()
    data = b"(dS'__FILE_RESOURCE_DATA__'\nS" + text[:-1] + escape + b"'\ns."
    with warnings.catch_warnings(), monkeypatch.context() as patch:
        warnings.simplefilter("error")
        patch.delattr(warnings, "catch_warnings")
        patch.delattr(warnings, "simplefilter")
        with pytest.raises(ModelError, match="damaged pickle"):
            purecrf.load(data)


@KINDS
def test_streams_are_joined_whatever_their_sizes(kind):
    noise = random.Random(0).randbytes(40_000)
    parts = [noise, b"", bytes(2**20), b"a" * (3 * 2**20 + 1) + noise, b"z"]
    for padding in (b"", bytes(20_000)):
        data = b"".join(COMPRESS[kind](part) + padding for part in parts)
        assert decompressed(data) == b"".join(parts)


@KINDS
def test_damaged_compressed_data(kind):
    data = COMPRESS[kind](pickle.dumps(STATE))
    spoiled = data[:200] + bytes(50) + data[250:]
    for damaged in (data[:6], data[:500], data[:-1], spoiled, data + data[:500], data + b"more"):
        with pytest.raises(ModelError, match=f"damaged {kind} data"):
            purecrf.load(damaged)


@KINDS
def test_the_size_limit_is_exact(kind, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 2**21)
    assert len(decompressed(COMPRESS[kind](bytes(2**21)))) == 2**21
    with pytest.raises(ModelError, match="limit of 2 MiB"):
        decompressed(COMPRESS[kind](bytes(2**21 + 1)))


def refusal(data, folder):
    """The message of a process that has less memory than the size limit."""
    import resource

    (folder / "model").write_bytes(data)
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (2 * limits.MODEL_BYTES,) * 2)
    return failure("info", "-m", folder / "model", preexec_fn=cap)


@pytest.mark.slow
@LINUX
@KINDS
def test_a_bomb(kind, tmp_path):
    assert "limit of 512 MiB" in refusal(COMPRESS[kind](bytes(2**24)) * 600, tmp_path)


@LINUX
def test_a_header_that_asks_for_a_huge_dictionary(tmp_path):
    alone, xz = (bytearray(COMPRESS[kind](MODEL.read_bytes())) for kind in ("lzma", "xz"))
    alone[1:5] = struct.pack("<I", 2**31)
    xz[16] = 40  # 4 GiB, in the first block's header
    xz[20:24] = struct.pack("<I", zlib.crc32(xz[12:20]))
    for data in (alone, xz):
        assert "more memory than the limit of 128 MiB" in refusal(data, tmp_path)


def test_lz4_is_named():
    with pytest.raises(ModelError, match=r"compressed with lz4.*lz4 -d"):
        purecrf.load(peer("joblib.compressor").LZ4CompressorWrapper.prefix + bytes(20))


@pytest.mark.parametrize(("kind", "module"), [("bz2", "bz2"), ("xz", "lzma"), ("zlib", "zlib")])
def test_a_python_without_the_module(kind, module, monkeypatch):
    data = COMPRESS[kind](MODEL.read_bytes())
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModelError, match=f"with {kind}, which this Python cannot read"):
        purecrf.load(data)


@pytest.mark.parametrize("order", ["little", "big"])
def test_no_crfpp_version_looks_compressed(order):
    rest = (FIXTURES / "constant.crfpp").read_bytes()[4:]
    for version in range(100, 200):
        data = version.to_bytes(4, order) + rest
        assert decompressed(data) is data


def test_only_the_needed_decompressor_is_imported(tmp_path):
    (tmp_path / "model").write_bytes(zlib.compress(pickle.dumps(STATE)))
    code = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["bz2", "lzma", "gzip", "pickle", "pickletools"]))
        import purecrf
        print(purecrf.load(sys.argv[1]).origin["format"])
    """
    assert python(code, tmp_path / "model") == "CRFsuite, in a pickle\n"
