"""The HTML report. Its models are made here, so that every probability is known."""

import itertools
import math
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from support import command, environment, failure, output

import purecrf
from purecrf.cli.pipeline import Pipeline
from purecrf.cli.read import Inputs
from purecrf.cli.read.records import ReadOptions, Record
from purecrf.cli.write.html import Writer
from purecrf.cli.write.writer import WriteOptions


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def all(self, name=None):
        """The elements inside this one that have this tag or class."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                names = [None, child.tag, *child.attributes.get("class", "").split()]
                found += [child] * (name in names) + child.all(name)
        return found

    def text(self, without=None):
        return "".join(
            child if isinstance(child, str) else child.text(without) * (child.tag != without)
            for child in self.children
        )

    def texts(self, name, without=None):
        return [element.text(without) for element in self.all(name)]


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", [])]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, attributes)
        self.open[-1].children.append(element)
        self.open += [element] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def report(*args, **options):
    parser = Parser()
    parser.feed(output("tag", "--output-format=html", *args, **options).decode())
    (page,) = parser.open
    return page


def model_of(labels, chances, tokenizer="whitespace"):
    """A model that gives each word these chances of each label, whatever its neighbours are."""
    weights = {
        f"U:{word}": [math.log(row.get(label, 1e-12)) for label in labels]
        for word, row in chances.items()
    }
    transitions = [[0] * len(labels)] * len(labels)
    return purecrf.Model(labels, weights, transitions, templates=["U:%x[0,0]"], tokenizer=tokenizer)


NAMES = model_of(
    ["O", "B-PER", "I-PER", "B-LOC"],
    {
        "Ada": {"B-PER": 1},
        "King": {"I-PER": 0.755, "O": 0.245},
        "saw": {"O": 1},
        "May": {"O": 0.605, "B-LOC": 0.395},
        "Rome": {"B-LOC": 0.905, "O": 0.095},
        "Nice": {"B-LOC": 0.799, "O": 0.201},
        **{f"p{n}": {"B-LOC": n / 100 + 0.005, "O": 0.995 - n / 100} for n in range(50, 80)},
    },
)


@pytest.fixture
def using(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def flags(model):
        purecrf.save(model, "m.json")
        return "-m", "m.json"

    return flags


def test_entities_and_the_percentages_of_doubtful_ones(using):
    page = report(*using(NAMES), stdin="Ada  King saw Rome May Nice")
    assert page.all("header")[0].texts("li") == ["PER", "LOC"]
    assert page.texts("entity") == ["Ada  KingPER 75%", "RomeLOC", "NiceLOC 79%"]
    assert page.texts("doubtful") == ["Ada  KingPER 75%", "MayO 60%", "NiceLOC 79%"]
    assert page.all("main")[0].texts("p", without="small") == ["Ada  King saw Rome May Nice"]
    assert page.all("entity")[1].attributes["title"] == "LOC: 90.5%"
    assert [token.attributes["title"] for token in page.all("token")[:3]] == [
        *("B-PER: 100.0%", "I-PER: 75.5%", "O: 100.0%")
    ]
    assert page.all("nav")[0].texts("li") == ["75% Ada  King PER line 1", "79% Nice LOC line 1"]


def test_the_least_sure_are_listed_with_links_and_the_earlier_wins_a_tie(using, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"saw p{n}\n" for n in range(79, 49, -1)))
    (tmp_path / "b.txt").write_text("saw p50")
    page = report(*using(NAMES), "a.txt", "b.txt", "a.txt")
    (listing,) = page.all("nav")
    assert listing.texts("h2") == ["Least sure: 20 of 61 under 80%"]
    assert listing.texts("a") == ["p50", *(f"p{50 + i // 2}" for i in range(19))]
    assert listing.texts("li")[:2] == ["50% p50 LOC a.txt, line 30", "50% p50 LOC b.txt, line 1"]
    targets = {f"#{entity.attributes['id']}": entity for entity in page.all("entity")}
    assert len(targets) == 61
    links = [link.attributes["href"] for link in listing.all("a")]
    assert [targets[link].text(without="small") for link in links] == listing.texts("a")
    assert links[:3] == ["#e30", "#e31", "#e61"]
    assert page.all("div")[30].texts("small")[0] == "b.txt, line 1"
    assert "b.txt" not in report(*using(NAMES), "b.txt").text()


def test_runners_up_are_shown_but_not_listed(using):
    page = report(*using(NAMES), "-n2", stdin="Ada King")
    assert page.texts("div") == ["1 #1 Ada KingPER 75%", "1 #2 AdaPER 24% KingO 24%"]
    assert page.texts("a") == ["Ada King"]


def test_references(using):
    flags = [*using(NAMES), "--input-format=jsonl"]
    line = '{"text": "Ada saw Rome", "spans": [[0, 3, "PER"], [4, 7, "LOC"]]}'
    page = report(*flags, "-r", stdin=line)
    assert page.texts("reference") == ["B-PER", "≠ B-LOC", "≠ O"]
    assert page.texts("wrong") == ["≠ B-LOC", "≠ O"]
    assert not report(*flags, stdin=line).all("reference")
    line = '{"text": "Ada saw Rome", "spans": [[0, 3, "B-PER"]]}'  # the others have none
    assert report(*flags, "-r", stdin=line).texts("reference") == ["B-PER"]


def test_wrong_labels_are_counted_and_listed_however_sure_the_model_is(using):
    line = '{"text": "Ada saw Rome", "labels": ["B-LOC", "B-PER", "B-LOC"]}\n'
    page = report(*using(NAMES), "-r", "-n2", stdin=line * 101)
    listing = page.all("nav")[0]
    assert listing.texts("h2") == ["Wrong labels: 202, the first 200 listed"]
    assert listing.texts("li")[:2] == ["Ada B-PER ≠ B-LOC line 1", "saw O ≠ B-PER line 1"]
    assert listing.texts("h3") == ["Token, then the model's label ≠ the right label"]
    assert listing.texts("i")[:3] == ["the model's label", "B-PER", "O"]  # these are red
    targets = {f"#{token.attributes.get('id')}": token for token in page.all("token")}
    linked = [targets[link.attributes["href"]].text() for link in listing.all("a")]
    assert linked == ["Ada≠ B-LOC", "saw≠ B-PER"] * 100
    page = report(*using(NAMES), "-r", stdin='{"text": "Ada", "labels": ["B-PER"]}')
    assert page.texts("h2") == ["Wrong labels: 0", "Least sure"]
    assert report(*using(NAMES), stdin="Ada").texts("h2") == ["Least sure"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("", "No token has a reference, so none was scored."),
        ('{"text": "", "labels": []}', "No token has a reference, so none was scored."),
        ('{"text": "Ada", "labels": ["B-PER"]}', "No label differs from its reference."),
    ],
)
def test_no_token_scored_is_not_a_clean_result(using, lines, said):
    page = report(*using(NAMES), "-r", "--input-format=jsonl", stdin=lines)
    assert page.all("nav")[0].texts("p") == [said]


@pytest.mark.slow
def test_the_lists_are_whole_when_printed(using, tmp_path):
    browsers = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed"
    line = '{"text": "Nice", "labels": ["O"]}\n'
    html = output("tag", *using(NAMES), "-r", "--output-format=html", stdin=line * 200)
    (tmp_path / "report.html").write_bytes(html)
    clipped = "[...document.querySelectorAll('ol')].map(ol => ol.scrollHeight > ol.clientHeight)"
    with browsers.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate(clipped)[0]
        page.emulate_media(media="print")
        assert page.evaluate(clipped) == [False, False]


@pytest.mark.parametrize("text", ["Ada saw Rome", "2"])
def test_plain_text_has_no_references(using, text):
    assert "plain text has no reference labels" in failure("tag", *using(NAMES), "-r", stdin=text)


@pytest.mark.parametrize(
    ("reading", "text"), [("text", "東京都"), ("columns", "東\n京\n都\n")], ids=["text", "columns"]
)
def test_chunks_with_no_type(using, reading, text):
    chances = {"東": {"B": 1}, "京": {"I": 1}, "都": {"B": 0.705, "I": 0.295}}
    model = model_of(["B", "I"], chances, "characters")
    page = report(*using(model), "--input-format", reading, stdin=text)
    assert page.texts("entity") == ["東京 70%", "都 70%"]
    assert page.all("header")[0].texts("li") == ["entity"]


def test_a_table_with_no_rows_and_one_with_an_empty_cell(using):
    page = report(*using(NAMES), "--column=text", stdin="id,text\n")
    assert page.texts("main") == ["\n"]
    assert page.all("nav")[0].texts("p") == ["No entity is under 80%."]
    page = report(*using(NAMES), "--column=text", stdin="id,text\n1,\n2,Ada\n")
    assert page.texts("div") == ["2 ", "3 AdaPER"]


def test_text_stays_text(using, tmp_path):
    label, token, name = '"><script>L</script>', "</span><img/src=x>&amp;", "&lt;'.txt"
    model = model_of([label, "O"], {token: {label: 0.705, "O": 0.295}})
    (tmp_path / name).write_text(f"{token} <link>\n")
    page = report(*using(model), "-r", "--input-format=columns", name, name)
    assert not {element.tag for element in page.all()} & {"script", "img", "link"}
    mistake, doubt = f"{token} {label} ≠ <link>", f"70% {token} {label}"
    listed = [f"{entry} {name}, line 1" for entry in (mistake, mistake, doubt, doubt)]
    assert page.texts("li") == [label, *listed]
    assert page.texts("div")[0].split() == f"{name}, line 1 {token}≠ <link>{label} 70%".split()
    assert page.all("token")[0].attributes["title"] == f"{label}: 70.5%"
    assert not re.search(r"url\(|@import", page.texts("style")[0])


def test_a_long_entity_is_cut_short_in_the_list(using):
    page = report(*using(NAMES), stdin="Ada" + " King" * 100)
    assert page.texts("a") == [("Ada" + " King" * 100)[:59] + "…"]


@pytest.mark.slow
def test_jobs_give_the_same_page(using, tmp_path):
    (tmp_path / "in.txt").write_text("".join(f"Ada p{50 + n % 30}\n" for n in range(1600)))
    args = ["tag", *using(NAMES), "--output-format=html", "in.txt"]
    assert output(*args, "--jobs=2") == output(*args)


def test_each_sequence_is_written_before_the_next_is_read(using):
    args = command("tag", *using(NAMES), "--output-format=html")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(args, env=environment(), **pipes) as process:
        process.stdin.write(b"Nice\n")
        process.stdin.flush()
        assert any(b">Nice<" in line for line in process.stdout)
        process.stdin.close()
        assert b"Least sure" in process.stdout.read()


@pytest.mark.slow
def test_the_list_takes_bounded_memory():
    tracemalloc = pytest.importorskip("tracemalloc")  # PyPy has none
    writer = Writer(purecrf.Tagger(NAMES), WriteOptions())
    pipeline = Pipeline(Inputs([], None, ReadOptions()), writer)
    tracemalloc.start()
    try:
        used = []
        for _ in range(3):
            for line in range(1000):
                writer.text(pipeline.work(Record("text", "in.txt", line, ["Nice"])))
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert used[2] - used[1] < 100_000  # keeping every entity would take three times that


def linear(colour):
    channels = [int(digit, 16) / 15 for digit in colour]
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]


def dot(weights, values):
    return sum(weight * value for weight, value in zip(weights, values))


def oklab(colour):
    to_cones = [(0.4122, 0.5363, 0.0514), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.63)]
    to_lab = [(0.2105, 0.7936, -0.0041), (1.978, -2.4286, 0.4506), (0.0259, 0.7828, -0.8087)]
    cones = [dot(row, linear(colour)) ** (1 / 3) for row in to_cones]
    return [dot(row, cones) for row in to_lab]


@pytest.mark.parametrize(("count", "distance"), [(12, 0.13), (32, 0.11), (40, 0)])
def test_colours_are_far_apart_and_their_text_is_readable(using, count, distance):
    page = report(*using(model_of([f"K{i}" for i in range(count)], {})))
    rules = re.findall(r"\.(c\d+) { background: #(\w+); color: #(\w+) }", page.texts("style")[0])
    by_class = {name: colours for name, *colours in rules}
    pairs = [by_class[item.attributes["class"]] for item in page.all("li")]
    assert len(pairs) == count
    for pair in pairs:
        dark, light = sorted(dot((0.2126, 0.7152, 0.0722), linear(c)) + 0.05 for c in pair)
        assert light / dark >= 5.5  # WCAG's contrast ratio
    points = [oklab("fff"), *(oklab(background) for background, _ in pairs)]
    assert min(math.dist(*two) for two in itertools.combinations(points, 2)) >= distance
