"""Each limit refuses clearly, in a process whose memory and processor time are capped."""

import gzip
import json
import struct
import sys

import pytest
from support import FIXTURES, ROOT, failure, output, python

import purecrf
from purecrf import InputError, Model, Tagger, limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
CRFSUITE, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.fixture
def refusal(tmp_path):
    def of_model(data, command="info"):
        (tmp_path / "model").write_bytes(data)
        return failure(command, "-m", tmp_path / "model", preexec_fn=cap)

    return of_model


def json_model(labels, attributes):
    tables = {
        key: {str(i): i for i in range(count)}
        for key, count in (("labels", labels), ("attributes", attributes))
    }
    rest = {"state_features": {}, "transitions": {}}
    rest |= {"quantization_scale": 1, "quantization_zero_offset": 0}
    return json.dumps(tables | rest).encode()


def patched(path, offset, value):
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, offset, value)
    return data


@pytest.mark.slow
def test_a_large_gzip_stream_within_the_limit_is_read():
    padding = gzip.compress(b" " * 2**24) * 5
    assert purecrf.load(gzip.compress(json_model(2, 1)) + padding).labels == ["0", "1"]


def test_too_many_labels_or_cells(refusal):
    assert "2049 labels; the limit is 2,048" in refusal(json_model(2049, 1))
    assert "limit of 100,000,000 cells" in refusal(json_model(2000, 50_001))


@pytest.mark.parametrize(
    ("path", "offset", "message"),
    [
        (CRFSUITE, 4, "expected 4000000000 bytes"),
        (CRFSUITE, 20, "name 5 of 4,000,000,000 is broken"),
        (CRFSUITE, 24, "name 41 of 4,000,000,000 is broken"),
        (CRFSUITE, 28, "no whole FEAT chunk at offset 4000000000"),
        (CRFSUITE, 56, "the weights are miscounted"),
        (CRFPP, 16, "cut short"),
        (CRFPP, 20, "columns is 4000000000"),
        (CRFPP, 24, "cut short"),
        (CRFPP, 28, "cut short"),
    ],
)
def test_a_header_claiming_billions(refusal, path, offset, message):
    assert message in refusal(patched(path, offset, 4_000_000_000))


@pytest.mark.parametrize("spare_slots", [0, 20_000], ids=["small", "large"])
def test_a_trie_with_a_cycle(refusal, tmp_path, spare_slots):
    slots = [(1, 0)] + [(0, 0)] * (200 + spare_slots)
    slots[1 + ord("U") + 1] = (1, 1)  # U leads from the root back to the root
    trie = b"".join(struct.pack("<iI", *slot) for slot in slots)
    head = struct.pack("<IIdIIII", 100, 0, 1, 1, 1, len(trie), 2) + b"X\0"
    assert "cycle" in refusal(head + struct.pack("<I", 9) + b"U%x[0,0]\0" + trie + bytes(4))
    if spare_slots:  # too large to be listed on opening, and a lookup ends with its key
        assert purecrf.Tagger(purecrf.load(tmp_path / "model")).tag([["UU"]]) == ["X"]


def test_a_hash_table_with_no_empty_slot_is_never_probed(tmp_path):
    data = bytearray(CRFSUITE.read_bytes())
    (chunk,) = struct.unpack_from("<I", data, 36)
    for table, size in struct.iter_unpack("<II", bytes(data[chunk + 24 : chunk + 2072])):
        data[chunk + table : chunk + table + 8 * size] = struct.pack("<II", 1, 2072) * size
    (tmp_path / "model").write_bytes(data)
    tagged = output("tag", "-m", tmp_path / "model", FIXTURES / "items.txt", preexec_fn=cap)
    assert tagged == output("tag", "-m", CRFSUITE, FIXTURES / "items.txt")


def test_deep_json(refusal, tmp_path):
    assert "malformed JSON" in refusal(b'{"labels":' + b"[" * 10**6)
    (tmp_path / "deep.jsonl").write_text("[" * 10**6)
    assert "line 1: the JSON nests too deeply" in failure(
        "tag", tmp_path / "deep.jsonl", preexec_fn=cap
    )
    assert "malformed JSON" in failure(
        "tag", "--constraints", tmp_path / "deep.jsonl", preexec_fn=cap
    )


@pytest.mark.parametrize("decoder", ["packed", "plain"])
def test_a_deep_feature_dict(decoder):
    tagger = Tagger(Model(["X"], {":".join("k" * 100): [3]}, [[0]]), decoder=decoder)
    item = {"k": True}
    for _ in range(99):
        item = {"k": item}
    assert tagger.decode([item]).score == 3
    endless = {}
    endless["k"] = endless
    with pytest.raises(InputError, match=r"item 0: .*(recursion|limit of 4,096 characters)"):
        tagger.tag([endless])


def test_a_huge_line(tmp_path):
    (tmp_path / "line.gz").write_bytes(gzip.compress(b"x" * 2**24) * 100)
    message = failure("tag", tmp_path / "line.gz", preexec_fn=cap)
    assert "line 1: the line is past the limit of 16 MiB" in message


def test_a_huge_word_within_the_limit():
    word = b"x" * 2**22
    assert output("tag", stdin=word, preexec_fn=cap) == word + b"\tB_NAME_TOK\n\n"


def test_a_long_word_is_not_repeated_for_each_token():
    tagged = output("tag", stdin="x" * 200_000 + " salt" * 10_000, preexec_fn=cap)
    assert tagged.count(b"\t") == 10_001


def test_a_long_key_over_many_features():
    line = json.dumps([{"k" * 200_000: list(map(str, range(8000)))}])
    args = ("tag", "-m", CRFSUITE, "--input-format=jsonl")
    assert "limit of 4,096 characters" in failure(*args, stdin=line, preexec_fn=cap)


@pytest.mark.slow
def test_a_sequence_of_long_lines(tmp_path):
    (tmp_path / "rows.gz").write_bytes(gzip.compress(b"x" * 2**20 + b" D\n") * 2000)
    message = failure("tag", "-m", CRFPP, tmp_path / "rows.gz", preexec_fn=cap)
    assert "line 128: the sequence is past the limit of 128 MiB" in message


@pytest.mark.slow
def test_too_many_items():
    for args, data in [([], "1," * 8_000_000), (["-m", CRFPP], "a D\n" * 1_000_001)]:
        assert "limit of 1,000,000 items" in failure("tag", *args, stdin=data, preexec_fn=cap)
    with pytest.raises(InputError, match="limit of 1,000,000 items"):
        Tagger(purecrf.load(CRFSUITE)).tag(iter(list, None))  # never ends


def test_too_many_paths():
    result = Tagger(Model(["X", "Y"], {}, [[0, 0], [0, 0]])).decode([[]] * 20)
    assert len({tuple(path.labels) for path in result.nbest(10_000)}) == 10_000
    with pytest.raises(InputError, match="0 to 10,000 paths"):
        result.nbest(10_001)


@pytest.mark.slow
def test_too_many_rule_states():
    code = """if True:
        import purecrf
        model = purecrf.Model(["X", "Y"], {}, [[0, 0], [0, 0]])
        for memory in (99, 14):
            def step(seen, label):
                return (seen + label)[-memory:]
            rule = purecrf.Automaton("", step, lambda seen: "X" not in seen, "all Y")
            try:
                purecrf.Tagger(model, rule).tag([[]] * 300)
            except purecrf.ConstraintError as error:
                print(error)
    """
    assert python(code, preexec_fn=cap).splitlines() == [
        "more than 100,000 rule states are alive at one position, under all Y",
        "more than 500,000 rule states are needed in all, under all Y",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chunks.crfsuite", "constant.crfpp", "varying.crfpp"])
def test_tables_stay_within_their_budget(name, monkeypatch):
    import tracemalloc

    monkeypatch.setattr(limits, "TABLE_BYTES", 200_000)
    tagger = Tagger(purecrf.load(FIXTURES / name))
    tracemalloc.start()
    for i in range(1500):
        new = f"{i:0{i % 300}}"
        dicts = [{new: 1, "word": new}, {new: {new: [new]}, f"{new}.": 0.5}, [new]]
        tagger.tag([[new, new]] * 2 if tagger.model.templates else dicts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 50_000 < peak < 300_000


def test_the_docs_state_these_limits():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and not name.startswith(("KEPT_", "NESTING")):  # those refuse nothing
            assert (f"{value:,}" if value % 2**20 else f"{value >> 20} MiB") in page, name
