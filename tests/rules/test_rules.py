import itertools
import json
import math
import pickle
import random
import re
import tracemalloc

import oracle
import pytest
import workloads
from support import DECODERS, FIXTURES, column_sentences, failure, output, peer, sweep

import purecrf
from purecrf import Automaton, ConstraintError, InputError, Model, Tagger, limits
from purecrf.fast.viterbi import MaskedViterbi
from purecrf.rules import search as exact_search


def flat_model(labels):
    return Model(labels, {}, [[0] * len(labels)] * len(labels))


@sweep(500, sample=100)
@DECODERS
def test_best_and_nbest_match_brute_force(decoder, seeds):
    repaired = impossible = 0
    for seed in seeds:
        rng = random.Random(seed)
        labels = list("PQRS"[: rng.randint(2, 4)])
        model = oracle.random_model(rng, labels, rng.choice(["whole", "quarters"]))
        model = model.replace(scale=rng.choice([1, 0.2, 0.02]))  # so that every slack is needed
        items = oracle.random_items(rng, rng.randint(1, 7 - len(labels) + 1))
        rules = oracle.random_rules(rng, labels)
        allowed = {t: rng.sample(labels, 2) for t in range(len(items)) if rng.random() < 0.15}
        paths = oracle.all_paths(model, items)
        legal = [
            (path, score)
            for path, score in paths
            if oracle.obeys(path, rules) and all(path[t] in allowed[t] for t in allowed)
        ]
        exact, greedy = (Tagger(model, rules, s, decoder=decoder) for s in ("exact", "greedy"))
        if not legal:
            impossible += 1
            for tagger in (exact, greedy):
                with pytest.raises(ConstraintError, match="no labelling obeys"):
                    tagger.decode(items, allowed)
            continue
        repaired += legal[0] != paths[0]
        result, count = exact.decode(items, allowed), rng.choice([1, 4, 30, 2000])
        assert result.labels == legal[0][0]
        best = result.nbest(count)
        assert [path.labels for path in best] == [path for path, _ in legal[:count]]
        assert [path.score for path in best] == pytest.approx([s for _, s in legal[:count]])
        assert result.marginals == Tagger(model, decoder=decoder).decode(items).marginals
        assert greedy.tag(items, allowed) in [path for path, _ in legal]
    assert repaired > 0.2 * len(seeds)
    assert impossible > 0.06 * len(seeds)


@sweep(100, sample=25)
@DECODERS
def test_rules_on_real_weights_and_extreme_values(decoder, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, list("PQR"), rng.choice(["real", "wide"]))
        values = [1, 1, 1, 0.3, 1e5] if seed % 2 else [1]
        items = [{name: rng.choice(values)} for name in rng.sample(oracle.ATTRIBUTES, 5)]
        rules = {"contiguous": model.labels, "at_least_one": [["P"], ["Q"]]}
        legal = [path for path, _ in oracle.all_paths(model, items) if oracle.obeys(path, rules)]
        result = Tagger(model, rules, decoder=decoder).decode(items)
        assert [result.labels, *(p.labels for p in result.nbest(5))] == [legal[0], *legal[:5]]


@sweep(120, sample=20)
@DECODERS
def test_multipliers_change_no_answer(decoder, monkeypatch, seeds):
    monkeypatch.setattr(exact_search, "_MULTIPLIERS_FROM_STATES", 1)
    found, find = [], exact_search.find_multipliers
    monkeypatch.setattr(
        exact_search, "find_multipliers", lambda *a: found.append(find(*a)) or found[-1]
    )
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, list("PQR"), "whole").replace(scale=rng.choice([1, 0.1]))
        items = [[name] for name in rng.sample(oracle.ATTRIBUTES, 3)] * 2
        rules = {"contiguous": rng.sample(model.labels, rng.randint(2, 3)), "not_last": ["P"]}
        legal = [path for path, _ in oracle.all_paths(model, items) if oracle.obeys(path, rules)]
        result = Tagger(model, rules, decoder=decoder).decode(items)
        assert [result.labels, *(p.labels for p in result.nbest(7))] == [legal[0], *legal[:7]]
    assert sum(any(table.values()) for table in found) > len(seeds) * 100 / 120


@sweep(300, sample=40)
@DECODERS
def test_penalties_change_no_answer(decoder, monkeypatch, seeds):
    monkeypatch.setattr(exact_search, "_PENALTIES_FROM_WIDTH", 0)
    calls, add = [], exact_search.UpperBound.add_penalties
    monkeypatch.setattr(
        exact_search.UpperBound, "add_penalties", lambda *a: calls.append(a) or add(*a)
    )
    for seed in seeds:
        rng = random.Random(seed)
        monkeypatch.setattr(exact_search, "_MULTIPLIERS_FROM_STATES", rng.choice([1, 200]))
        model = oracle.random_model(rng, list("PQR"), "whole")
        model = model.replace(
            scale=rng.choice([1, 0.1, 0.001])
        )  # at 0.001 a penalty is worth paying
        values = [1, 1, 1e9] if seed % 4 == 0 else [1]
        items = [{name: rng.choice(values)} for name in rng.choices(oracle.ATTRIBUTES, k=6)]
        rules = {"forbid": {p: rng.sample("PQR", rng.randint(1, 2)) for p in "PQ"}}
        rules["contiguous"] = rng.sample("PQR", rng.randint(0, 2))
        legal = [path for path, _ in oracle.all_paths(model, items) if oracle.obeys(path, rules)]
        result = Tagger(model, rules, decoder=decoder).decode(items)
        assert [result.labels, *(p.labels for p in result.nbest(7))] == [legal[0], *legal[:7]]
    assert len(calls) > 2 * len(seeds) / 3


@sweep(30, sample=10)
@pytest.mark.parametrize("kind", ["whole", "real"])
@pytest.mark.parametrize("scheme", ["bio", "bioes", "random"])
def test_masking_pairs_gives_what_searching_gives(scheme, kind, monkeypatch, seeds):
    """A rule that bans nothing makes the same rules go through the automata's search."""
    harmless = Automaton(0, lambda state, label: 0)
    labels = ["O", "S-alone", "S-lone", *(f"{role}-{name}" for name in "xyz" for role in "BIES")]
    masked_runs = []
    viterbi = MaskedViterbi.viterbi
    monkeypatch.setattr(MaskedViterbi, "viterbi", lambda *a: masked_runs.append(1) or viterbi(*a))
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, rng.sample(labels, len(labels)), kind)
        items = oracle.random_items(rng, rng.choice([1, 2, 12, 30] * 3 + [220]))
        rules = scheme
        if scheme == "random":
            counts = [0, 3, 13, 14]
            rules = {"forbid": {y: rng.sample(labels[1:], rng.choice(counts)) for y in labels}}
        allowed = {rng.randrange(len(items)): ["O", *rng.sample(labels, 2)]} if seed % 2 else None
        expected = Tagger(model, [rules, harmless], decoder="plain").decode(items, allowed)
        for decoder in ("packed", "plain"):
            result = Tagger(model, rules, decoder=decoder).decode(items, allowed)
            assert result.score == pytest.approx(expected.score, abs=1e-7)
            assert result.labels == expected.labels or kind == "real"  # floats may tie either way
    assert len(masked_runs) > len(seeds) * 8 / 30


@DECODERS
def test_pairwise_rules_at_the_edges(decoder):
    many = flat_model(["O", *(f"{role}-{i}" for i in range(100) for role in "BI")])
    assert Tagger(many, "bio", decoder=decoder).tag([]) == []
    steep = Model(["A", "B"], {"a": [2000, 0]}, [[-400] * 2] * 2)  # no room for a penalty in a lane
    result = Tagger(steep, {"forbid": {"A": "A"}}, decoder=decoder).decode(
        [["a"] * 20] + [[]] * 200
    )
    assert result.log_z == pytest.approx(40_000 + 200 * (math.log(2) - 400))


def test_pairwise_rules_need_no_search(monkeypatch):
    monkeypatch.setattr(exact_search, "ExactSearch", None)
    rng = random.Random(0)
    labels = ["O", *(f"{role}-{name}" for name in "xyz" for role in "BIES")]
    model, items = oracle.random_model(rng, labels, "real"), oracle.random_items(rng, 300)
    for decoder in ("packed", "plain"):
        tagger = Tagger(model, "bioes", decoder=decoder)
        assert not tagger.broken_rules(tagger.tag(items)) and tagger.broken_rules(
            Tagger(model).tag(items)
        )


@DECODERS
def test_nbest_among_many_labels_tracks_no_banned_pair(decoder, monkeypatch):
    tracked = []
    product = exact_search.Product
    monkeypatch.setattr(exact_search, "Product", lambda *a: tracked.extend(a[0]) or product(*a))
    rng = random.Random(0)
    labels = ["O", *(f"{role}-{i}" for i in range(100) for role in "BI")]
    weights = {name: [rng.gauss(0, 2) for _ in labels] for name in "ab"}
    transitions = [[rng.gauss(0, 1) for _ in labels] for _ in labels]
    scores = {
        (first, second): weights["a"][p] + transitions[p][y] + weights["b"][y]
        for (p, first), (y, second) in itertools.product(enumerate(labels), repeat=2)
        if first[0] != "I" and (second[0] != "I" or first[2:] == second[2:])
    }
    expected = sorted(scores, key=scores.get, reverse=True)[:50]
    tagger = Tagger(Model(labels, weights, transitions), "bio", decoder=decoder)
    found = tagger.decode([["a"], ["b"]]).nbest(50)
    assert [tuple(path.labels) for path in found] == expected
    assert [path.score for path in found] == pytest.approx(list(map(scores.get, expected)))
    assert not any(rule.kind == "forbid" for rule in tracked)


def test_contiguous_on_addresses():
    usaddress = peer("usaddress")
    tagger = Tagger(purecrf.load(usaddress.MODEL_PATH), "contiguous")
    text = "48 ST MARKS PLACE NEW YORK NY 10003"
    with pytest.raises(usaddress.RepeatedLabelError):
        usaddress.tag(text)
    assert tagger.tag(usaddress.tokens2features(text.split())) == [
        *("AddressNumber", "StreetName", "StreetName", "StreetNamePostType"),
        *("PlaceName", "PlaceName", "StateName", "ZipCode"),
    ]
    many = usaddress.tokenize(" ".join(workloads.addresses(5) * 2))  # once past any state limit
    assert oracle.obeys(tagger.tag(usaddress.tokens2features(many)), {"contiguous": tagger.labels})


@sweep(600, sample=150)
def test_packed_and_plain_agree_where_rounding_could_break_a_tie(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, list("PQR"), "whole")
        tenths = {name: [w / 10 for w in row] for name, row in model.weights.items()}
        model = Model(model.labels, tenths, [[w / 10 for w in row] for row in model.transitions])
        items, search = oracle.random_items(rng, 4), rng.choice(["exact", "greedy"])
        rules = {"forbid": {"P": ["P"], "Q": ["Q"]}, "contiguous": ["R"]}
        results = [
            Tagger(model, rules, search, decoder=d).decode(items) for d in ("packed", "plain")
        ]
        packed, plain = results
        assert packed.labels == plain.labels
        assert packed.nbest(1)[0].labels == plain.nbest(1)[0].labels or search == "greedy"
        # Runners-up that tie may come in either order, so compare what the plain decoder scores.
        ours = [plain.labelling(path.labels).score for path in packed.nbest(6)]
        assert ours == pytest.approx([path.score for path in plain.nbest(6)], abs=1e-8)


def test_a_scheme_with_numbered_letters():
    tagger = Tagger(flat_model(["B", "B2", "B3", "M", "E", "S"]), "bmes")
    assert not tagger.broken_rules(["B", "B2", "B3", "M", "E", "S", "B", "B2", "E"])
    assert tagger.broken_rules(["S", "B2", "E"]) and tagger.broken_rules(["B", "B2"])


def test_rules_are_checked_on_saving(tmp_path):
    model = flat_model(["P", "Q"])
    purecrf.save(model.replace(rules={"not_first": {"P"}}), tmp_path / "m.json")
    with pytest.raises(ConstraintError, match="'forbidd'"):
        purecrf.save(model.replace(rules={"forbidd": {}}), tmp_path / "m.json")
    assert purecrf.load(tmp_path / "m.json").rules == {"not_first": ["P"]}


def test_rules_with_transitions_that_vary_by_position():
    labels = list("PQR")
    for seed in range(60):
        rng = random.Random(seed)
        base, *extra = (oracle.random_model(rng, labels, "whole") for _ in range(3))
        model = Model(
            labels,
            {f"U:{name}": row for name, row in base.weights.items()},
            base.transitions,
            templates=["U:%x[0,0]", "B", "B1:%x[0,0]"],
            bigrams={"B1:a": extra[0].transitions, "B1:b": extra[1].transitions},
        )
        words = rng.choices("abc", k=4)
        steps = [model.bigrams.get(f"B1:{word}", [[0] * 3] * 3) for word in words[1:]]
        steps = [[list(map(sum, zip(*r))) for r in zip(m, base.transitions)] for m in steps]
        paths = oracle.ranked(model, [base.weights[word] for word in words], steps)
        rules = {"contiguous": labels, "not_last": ["P"]}
        result = Tagger(model, rules).decode([[word] for word in words])
        legal = [path for path, _ in paths if oracle.obeys(path, rules)]
        assert [result.labels, *(p.labels for p in result.nbest(99))] == [legal[0], *legal]
        assert result.marginals == list(map(pytest.approx, oracle.marginals(model, paths)))


def test_greedy_can_miss_the_best_legal_path():
    # The path that survives in the middle O starts with O, so greedy believes I is illegal.
    weights = {"1": [0, 0, 1], "2": [-9, -9, 0], "3": [0, 5, 1]}
    model = Model(["B", "I", "O"], weights, [[0] * 3] * 3)
    rules = {"history": [{"label": "I", "after": ["B"]}]}
    assert Tagger(model, rules, "greedy").tag([["1"], ["2"], ["3"]]) == ["O", "O", "O"]
    assert Tagger(model, rules).tag([["1"], ["2"], ["3"]]) == ["B", "O", "I"]


def even_count(count, label):
    return (count + (label == "P")) % 2


def test_an_automaton_of_ones_own():
    rule = Automaton(0, even_count, (0).__eq__, name="P comes in pairs")
    for seed in range(40):
        rng = random.Random(seed)
        model = oracle.random_model(rng, list("PQR"), "whole")
        items = oracle.random_items(rng, 4)
        paths = [path for path, _ in oracle.all_paths(model, items)]
        legal = [path for path in paths if path.count("P") % 2 == 0 and path[0] != "Q"]
        tagger = pickle.loads(pickle.dumps(Tagger(model, [rule, {"not_first": "Q"}])))
        assert [path.labels for path in tagger.decode(items).nbest(99)] == legal
    with pytest.raises(ConstraintError, match="P comes in pairs, `allowed`"):
        Tagger(model, rule).decode([[]], allowed={0: ["P"]})


@pytest.mark.parametrize(
    ("preset", "labels", "grammar"),
    [
        ("bio", "O B-x I-x B-y I-y", r"(O |B-(.) (I-\2 )*)*"),
        ("bio", "I B", r"(B (I )*)*"),
        ("bio", "I_x B_x Is M", r"(Is |M |B_x (I_x )*)*"),
        ("bioes", "O B-x I-x E-x S-x B-y E-y", r"(O |S-x |B-(.) (I-\2 )*E-\2 )*"),
        ("bioes", "U-x L-x I-x B-x O", r"(O |U-x |B-x (I-x )*L-x )*"),
        ("bioes", "S M E B", r"(S |B (M )*E )*"),
        ("contiguous", "a b c", r"(?!.*(\w) (?!\1)\w .*\1).*"),
    ],
)
def test_presets_admit_exactly_their_grammar(preset, labels, grammar):
    result = Tagger(flat_model(labels.split()), preset).decode([[]] * 4)
    everything = itertools.product(labels.split(), repeat=4)
    expected = {path for path in everything if re.fullmatch(grammar, " ".join(path) + " ")}
    assert {tuple(path.labels) for path in result.nbest(limits.NBEST)} == expected


def test_ingredient_presets_do_not_depend_on_label_ids():
    labels = sorted(purecrf.load().labels)
    rng = random.Random(5)
    model = oracle.random_model(rng, labels, "real")
    for _ in range(12):
        order = rng.sample(range(12), 12)
        shuffled = Model(
            [labels[i] for i in order],
            {name: [row[i] for i in order] for name, row in model.weights.items()},
            [[model.transitions[p][i] for i in order] for p in order],
        )
        for preset, search in itertools.product(("2.7", "2.8", "2.10"), ("greedy", "exact")):
            items = [[name] for name in rng.sample(oracle.ATTRIBUTES, 6)]
            tagged = [
                Tagger(m, f"ingredient-{preset}", search).tag(items) for m in (model, shuffled)
            ]
            assert tagged[0] == tagged[1]


@pytest.mark.parametrize(
    ("preset", "labels", "lost"),
    [
        ("bioes", "O I-PER E-PER", "I-PER"),
        ("bio", "O I-PER I-LOC B-LOC", "I-PER"),
        ("bilou", "O U-LOC B-PER I-PER", "B-PER"),
        ("bmes", "M E", "M"),
        ("bioes", "O B-PER I-PER S-PER", "B-PER"),
    ],
)
def test_a_preset_that_would_lose_a_type_is_refused(preset, labels, lost):
    with pytest.raises(ConstraintError, match=f"{preset}: .*'{lost}'.* leave this preset out"):
        Tagger(flat_model(labels.split()), preset)


@pytest.mark.parametrize("preset", ["bio", "bioes"])
def test_an_accepted_preset_reaches_every_label(preset):
    usable = {"bio": "B E S BI BE BS ES BIE BIS BES BIES", "bioes": "S BE BIE BES BIES"}
    for count in range(1, 5):
        for roles in itertools.combinations("BIES", count):
            labels = ["O", "B-x", "E-x", *(f"{role}-y" for role in roles)]
            try:
                tagger = Tagger(flat_model(labels), preset)
            except ConstraintError:
                assert "".join(roles) not in usable[preset].split()
                continue
            legal = [p for p in itertools.product(labels, repeat=3) if not tagger.broken_rules(p)]
            assert set().union(*legal) == set(labels)


def test_which_search_is_the_default():
    model = purecrf.load()
    choices = ["ingredient-2.7", ["ingredient-2.8"], ["ingredient-2.10", "bio"], None, "none", []]
    searches = [Tagger(model, constraints).search for constraints in choices]
    assert searches == ["greedy", "greedy", "exact", "exact", "exact", "exact"]


def test_stored_rules_apply_unless_replaced():
    model = flat_model(["P", "Q", "R"]).replace(rules={"not_first": ["P"]})
    choices = [None, "none", {"not_first": ["Q"]}, ["stored", {"not_first": ["Q"]}]]
    assert [Tagger(model, c).tag([[]])[0] for c in choices] == ["Q", "P", "P", "R"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"forbidd": {}}, "'forbidd': {}, which is unknown"),
        ({"forbid": {"PQ": ["P"]}}, "forbid has the unknown label 'PQ'"),
        ({"forbid": {"P": ["q"]}}, "forbid has the unknown label 'q'"),
        ({"forbid": [["P", "Q"]]}, "the rule forbid must be"),
        ({"history": [{"label": "P", "after": ["Z"]}]}, "history.after has the unknown label 'Z'"),
        ({"history": [{"label": "P", "afetr": ["Q"]}]}, "history has the unknown key 'afetr'"),
        ({"obligation": [{"label": "P"}]}, "obligation.followed_by needs at least one"),
        ({"at_least_one": [[]]}, "at_least_one needs at least one"),
        ({"contiguous": True}, "contiguous must be of type list"),
        ({"version": 2}, "'version': 2"),
        ("contigous", "did you mean 'contiguous'"),
        ("bio", "no labels such as B-X"),
        ("bioes", "no labels such as E-X"),
        (
            "ingredient-2.7",
            "ingredient-2.7: the rule history.label has the unknown label 'I_NAME_TOK'",
        ),
        (7, "not 7"),
    ],
)
def test_a_mistake_in_the_rules_is_named(rules, message):
    with pytest.raises(ConstraintError, match=re.escape(message)):
        Tagger(flat_model(["P", "Q"]), rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"not_first": ["P"],\n "not_first": ["Q"]}', "'not_first' appears twice"),
        ('{"not_first": ["P"],\n}', "malformed JSON.*line [12]"),
        ('{"not_frist": ["P"]}', "'not_frist'.* unknown"),
    ],
)
def test_a_mistake_in_a_rules_file_names_the_file(tmp_path, text, message):
    (tmp_path / "my.json").write_text(text)
    with pytest.raises(ConstraintError, match=f"my.json: .*{message}"):
        Tagger(flat_model(["P", "Q"]), tmp_path / "my.json")


def test_a_rules_file_saved_on_windows(tmp_path):
    (tmp_path / "rules.json").write_bytes(b'\xef\xbb\xbf{\r\n"not_first": ["P"]\r\n}')
    assert Tagger(flat_model(["P", "Q"]), tmp_path / "rules.json").tag([[]]) == ["Q"]


def test_the_error_names_only_the_rules_involved():
    rules = {"not_first": ["P"], "not_last": ["Q"], "contiguous": ["P", "Q"]}
    with pytest.raises(ConstraintError, match=r"obeys not_first\(P\), not_last\(Q\)$"):
        Tagger(flat_model(["P", "Q"]), rules).tag([[]])


@pytest.mark.parametrize("allowed", [{2: ["P"]}, {"0": ["P"]}, {0: ["Z"]}, {0: None}, [["P"]]])
def test_bad_allowed(allowed):
    with pytest.raises(InputError, match="allowed"):
        Tagger(flat_model(["P", "Q"])).decode([[], []], allowed)


def test_allowed_counts_from_the_end_too():
    assert Tagger(flat_model(["P", "Q"])).tag([[], []], allowed={-1: "Q"}) == ["P", "Q"]


def test_a_position_named_twice_must_meet_both():
    tagger = Tagger(flat_model(["P", "Q", "R"]))
    assert tagger.tag([[]], allowed={0: ["P", "R"], -1: ["Q", "R"]}) == ["R"]


@pytest.mark.slow
def test_the_states_that_rules_remember_are_bounded(monkeypatch, usual_collector):
    monkeypatch.setattr(limits, "TABLE_BYTES", 400_000)
    rng = random.Random(0)
    model = Model(["P", "Q"], {"p": [1, 0], "q": [0, 1]}, [[0, 0], [0, 0]])
    tagger = Tagger(model, Automaton("", lambda seen, label: seen + label))
    tracemalloc.start()
    for _ in range(1000):
        tagger.tag([[name] for name in rng.choices("pq", k=30)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000  # remembering all 20,000 would take 10 MB


def test_constraints_repeat_on_the_command_line(tmp_path):
    (tmp_path / "rules.json").write_text('{"not_first": ["B-NP"]}')
    flags = ["--constraints", "bio", "--constraints", tmp_path / "rules.json"]
    rules = {"not_first": ["B-NP", "I-NP", "I-VP"], "forbid": {"O": ["I-NP", "I-VP"]}}
    for name, data in [("varying.crfpp", "columns.txt"), ("chunks.crfsuite", "items.txt")]:
        args = ["tag", "-m", FIXTURES / name, FIXTURES / data, "--output-format", "jsonl", "-n3"]
        results = [json.loads(line) for line in output(*args, *flags).splitlines()]
        assert len(results) == 12
        assert all(oracle.obeys(p["labels"], rules) for r in results for p in r["nbest"])


def test_derived_rules_need_evidence():
    data = [["A", "B"]] * 10 + [["A", "C", "B"]]
    # 11 steps leave A and 11 of 23 labels are A, so A A had 5.3 chances; C had one step only.
    assert purecrf.derive_rules(data) == {
        "forbid": {"A": ["A"]},
        "not_first": ["B"],
        "not_last": ["A"],
    }
    assert purecrf.derive_rules(data, 5.5) == {}
    assert purecrf.derive_rules(data, 0) == {
        "forbid": {"A": ["A"], "B": ["A", "B", "C"], "C": ["A", "C"]},
        "not_first": ["B", "C"],
        "not_last": ["A", "C"],
    }


def test_the_rules_command_reads_every_labelled_format(tmp_path):
    sequences = [[row[-1] for row in rows] for rows in column_sentences()]
    lines = [json.dumps({"items": [[]] * len(labels), "labels": labels}) for labels in sequences]
    (tmp_path / "data.jsonl").write_text("\n".join(lines))
    sources = [
        [FIXTURES / "columns.txt"],
        [FIXTURES / "items.txt", "--input-format", "crfsuite"],
        [FIXTURES / "items.txt", "-m", FIXTURES / "chunks.crfsuite"],
        [tmp_path / "data.jsonl"],
    ]
    derived = [json.loads(output("rules", "--min-evidence", 0, *args)) for args in sources]
    assert derived[1:] == derived[:-1]
    seen = {pair for labels in sequences for pair in zip(labels, labels[1:])}
    banned = {(a, b) for a, followers in derived[0]["forbid"].items() for b in followers}
    assert banned == set(itertools.product(set().union(*sequences), repeat=2)) - seen
    assert "--input-format" in failure("rules", FIXTURES / "items.txt")


def test_the_rules_command_reads_spans():
    line = '{"text": "1 1/2 eggs", "spans": [[0, 5, "QTY"], [6, 10, "NAME"]]}'
    rules = json.loads(output("rules", "--input-format=jsonl", "--min-evidence=0", "-", stdin=line))
    assert rules["forbid"] == {"NAME": ["NAME", "QTY"]}
