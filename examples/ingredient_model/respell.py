"""More training sentences, made by rule from the others, in styles that the data lacks.

Other spellings of units and numbers need none: the tokenizer shows the model the usual one.
A sentence is handled here as a list of (text, label), where the label of a gap is None.
"""

import random
import re

from purecrf.ingredients.columns import describe

SPACE = (" ", None)
# After "or", these show a remark and not just another food.
NO_FOOD = frozenset(
    """a an the any other another more less so similar both use substitute equivalent alternative
    combination mixture something regular your you not none omit whatever see make buy""".split()
)


def labels_of(pieces):
    return [label for _, label in pieces if label]


def starts_with_count(pieces):
    return pieces[0][0].isdigit() and labels_of(pieces)[:2] in (
        ["QTY", "B_NAME_TOK"],
        ["QTY", "SIZE"],
    )


def with_price(pieces, rng):
    """1 tablespoon honey ($0.12)"""
    price = (f"${rng.random() * 3:.2f}", "COMMENT")
    return [*pieces, SPACE, *rng.choice([[("(", "PUNC"), price, (")", "PUNC")]] * 2 + [[price]])]


def with_count_after_the_name(pieces, rng):
    """Red onion x2"""
    if starts_with_count(pieces) and "QTY" not in labels_of(pieces)[1:]:
        end = next((i for i, (text, _) in enumerate(pieces) if text == ","), len(pieces))
        times = (f"x{pieces[0][0]}", "QTY")
        after = rng.choice([[times]] * 4 + [[("(", "PUNC"), times, (")", "PUNC")]])
        return [*pieces[2:end], SPACE, *after, *pieces[end:]]


def with_percentage(pieces, rng):
    """1 cup 2% milk"""
    at = next((i for i, (_, label) in enumerate(pieces) if label == "B_NAME_TOK"), None)
    if at and not {"NAME_VAR", "NAME_MOD"} & set(labels_of(pieces)):
        first = [("2%", "B_NAME_TOK"), SPACE, (pieces[at][0], "I_NAME_TOK")]
        return [*pieces[:at], *first, *pieces[at + 1 :]]


def with_each(pieces, rng):
    """1/4 tsp each salt and pepper"""
    labels = labels_of(pieces)
    if ("and", "NAME_SEP") in pieces and labels[0] in ("B_NAME_TOK", "NAME_MOD", "NAME_VAR"):
        unit = rng.choice(["tsp", "teaspoon", "tbsp", "tablespoon", "cup", "g", "pinch"])
        amount = [(rng.choice(["1", "2", "1/4"]), "QTY"), SPACE, (unit, "UNIT"), SPACE]
        return [*amount, ("each", "COMMENT"), SPACE, *pieces]


def with_number_in_words(pieces, rng):
    """three eggs; half an onion"""
    words = {"1": "one", "2": "two", "3": "three", "4": "four", "6": "six", "12": "twelve"}
    if pieces[0][0] in words:
        return [(words[pieces[0][0]], "QTY"), *pieces[1:]]
    if pieces[0][0] in ("1 1/2", "1½"):
        return [("one and a half", "QTY"), *pieces[1:]]
    if pieces[0][0] in ("1/2", "½") and pieces[1:2] == [SPACE]:
        article = "an" if pieces[2][0][0] in "aeiou" else "a"
        return [("half", "QTY"), SPACE, (article, "COMMENT"), *pieces[1:]]


def with_whole_names(sentence):
    """The data sometimes starts a second name at the herbs of "fresh chopped herbs"."""
    spans, kinds = [], []  # the kind of each word of the name so far
    for start, end, label in sorted(sentence["spans"]):
        if label == "B_NAME_TOK" and kinds and set(kinds) <= {"adjective", "participle"}:
            label = "I_NAME_TOK"
        if label in ("B_NAME_TOK", "I_NAME_TOK"):
            kinds += [describe(word).kind for word in sentence["text"][start:end].split()]
        elif "NAME" in label or sentence["text"][start:end] in ("or", "and", "/"):
            kinds = []
        spans.append([start, end, label])
    return {**sentence, "spans": spans}


def with_count_and_size(sentence):
    """The data has "8 1/2-inch slices" as one quantity. It is eight slices, of half an inch."""
    found = re.match(r"(\d+) (\d/\d.inch(?:-thick)?) \w+s ", sentence["text"])
    if not found:
        return sentence
    rest = [span for span in sentence["spans"] if span[0] >= found.end(2)]
    return {**sentence, "spans": [[*found.span(1), "QTY"], [*found.span(2), "SIZE"], *rest]}


def with_alternative_as_a_name(sentence):
    """The data calls the "(or honey)" of "sugar (or honey)" now a name and now a comment."""
    found = re.search(r"\((or) ((?:[^\W\d]|[ '-])+)\)", sentence["text"], re.IGNORECASE)
    if not found:
        return sentence
    before = [span for span in sentence["spans"] if span[0] < found.start(1)]
    after = [span for span in sentence["spans"] if span[0] >= found.end(2)]
    inside = sorted(span for span in sentence["spans"] if span not in before + after)
    words = [describe(word) for word in found[2].split()]
    is_food = words[-1].kind == "noun" and all(
        word.kind in ("noun", "adjective", "participle") and word.plain not in NO_FOOD
        for word in words
    )
    follows_name = "B_NAME_TOK" in (label for *_, label in before)
    ends_names = not any("NAME" in label for *_, label in after)
    is_comment = {label for *_, label in inside} <= {"COMMENT", "PUNC"}
    if not (is_food and follows_name and ends_names and is_comment):
        return sentence
    labels = ["NAME_SEP", "B_NAME_TOK", *["I_NAME_TOK"] * len(inside)]
    inside = [[start, end, label] for (start, end, _), label in zip(inside, labels)]
    return {**sentence, "spans": before + inside + after}


def with_opening_unit(sentence):
    """The data sometimes takes all of "drizzle of honey" for the name."""
    pattern = r"(?:(a) )?(drizzle|squeeze|sprinkle|sprinkling|dusting|splash|knob) (of) "
    found = re.match(pattern, sentence["text"], re.IGNORECASE)
    rest = found and sorted(span for span in sentence["spans"] if span[0] >= found.end())
    if not rest or rest[0][2] != "I_NAME_TOK":
        return sentence
    labels = enumerate(["COMMENT", "UNIT", "COMMENT"], 1)
    opening = [[*found.span(group), label] for group, label in labels if found[group]]
    return {**sentence, "spans": [*opening, [*rest[0][:2], "B_NAME_TOK"], *rest[1:]]}


def relabelled(sentence):
    """One convention, where the data has two or a wrong one."""
    for rule in (
        with_whole_names,
        with_count_and_size,
        with_alternative_as_a_name,
        with_opening_unit,
    ):
        sentence = rule(sentence)
    return sentence


# Each rule, and the most sentences that it may add.
RULES = {
    with_price: 200,
    with_count_after_the_name: 200,
    with_percentage: 150,
    with_each: 200,
    with_number_in_words: 400,
}


def as_pieces(sentence):
    text, pieces, at = sentence["text"], [], 0
    for start, end, label in sorted(sentence["spans"]):
        pieces += [(text[at:start], None)] * (at < start) + [(text[start:end], label)]
        at = end
    return pieces + [(text[at:], None)] * (at < len(text))


def as_sentence(pieces):
    text, spans = "", []
    for piece, label in pieces:
        spans += [[len(text), len(text) + len(piece), label]] * bool(label)
        text += piece
    return {"text": text, "spans": spans}


def respelled(sentences):
    rng = random.Random(0)
    usable = [as_pieces(sentence) for sentence in sentences if sentence["spans"]]
    for rule, most in RULES.items():
        made = [pieces for pieces in (rule(pieces, rng) for pieces in usable) if pieces]
        yield from map(as_sentence, rng.sample(made, min(most, len(made))))
