"""Wapiti's model by its definition, on bytes and with `re`, sharing no code with purecrf."""

import re
from fractions import Fraction
from types import SimpleNamespace

import oracle

CLASSES = {
    b"a": b"A-Za-z",
    b"d": b"0-9",
    b"l": b"a-z",
    b"p": rb"!-/:-@\[-`{-~",
    b"s": rb"\t-\r ",
    b"u": b"A-Z",
    b"w": b"A-Za-z0-9",
}
ATOMS = [*"..abAé1-^", *(f"\\{c}" for c in 'adlpsuwADLPSUW.*?$\\"b')]
ROWS = ["0", "0", " -1", "1", "-2", "5", "-8", "9", "-12", "@1", "@-2", "@0", "@7"]
CELLS = ["a", "ab", "Ab1", "BAA", "é", "aéÉb", "1-1", "a.b?", "$^", '"\\*', "日本", "_x-1"]


def search(expression, text):
    def translated(match):
        piece = match[0]
        if piece == b"*":
            return b"*?"
        if piece in (b".", b"?") or (piece, match.start()) == (b"^", 0):
            return piece
        if (piece, match.end()) == (b"$", len(expression)):
            return rb"\Z"
        if piece[1:].lower() in CLASSES:
            return b"[%s%s]" % (b"^" * piece[1:].isupper(), CLASSES[piece[1:].lower()])
        return re.escape(piece[-1:])

    found = re.search(re.sub(rb"(?s)\\?.", translated, expression), text, re.DOTALL)
    return found and found[0]


def observation(pattern, rows, t):
    def value(match):
        macro, at, row, column, expression = match.groups()
        row, size = int(row), len(rows)
        row = t + row if not at else size + row if row < 0 else row - 1
        if 0 <= row < size:
            cell = rows[row][int(column)]
        else:
            sign, distance = (b"-", -row) if row < 0 else (b"+", row - size + 1)
            cell = b"_x" + sign + (b"%d" % distance if distance <= 4 else b"#")
        if macro in b"tT":
            cell = b"false" if search(expression, cell) is None else b"true"
        if macro in b"mM":
            cell = search(expression, cell) or b""
        return cell.lower() if macro.isupper() else cell

    return re.sub(rb'%(\w)\[(@?) *(-?\d+), *(\d+)(?:,"((?:\\.|[^"])*)")?\]', value, pattern)


def observations(patterns, rows, encoding="utf-8"):
    rows = [[cell.encode(encoding) for cell in row] for row in rows]
    return [[observation(p, rows, t) for p in patterns] or row for t, row in enumerate(rows)]


def size_of(name, count):
    return count * (name[:1] in b"u*") + count * count * (name[:1] in b"b*")


def model_file(patterns, labels, names, weights, flag=0):
    """`weights` is {number: weight}."""

    def strings(values):
        return [b"%d:%s," % (len(value), value) for value in values]

    lines = [b"#mdl#2#%d" % len(weights), b"#rdr#%d/1/%d" % (len(patterns), flag)]
    lines += [*strings(patterns), b"#qrk#%d" % len(labels), *strings([y.encode() for y in labels])]
    lines += [b"#qrk#%d" % len(names), *strings(names)]
    lines += [f"{number}={float(weight).hex()}".encode() for number, weight in weights.items()]
    return b"\n".join(lines) + b"\n"


def all_paths(data, rows, encoding="utf-8"):
    """As `oracle.all_paths`, for a model file's bytes."""
    *lists, last = [part.splitlines()[1:] for part in re.split(rb"(?m)^#(?:rdr|qrk)", data)[1:]]
    patterns, labels, names = (
        [line.partition(b":")[2][:-1] for line in lines if line.endswith(b",")]
        for lines in (*lists, last)
    )
    pairs = (line.decode().split("=") for line in last[len(names) :])
    weights = {int(number): Fraction(float.fromhex(weight)) for number, weight in pairs}
    count, starts, total = len(labels), {}, 0
    for name in names:
        starts[name], total = total, total + size_of(name, count)

    def summed(seen, kinds, offset):
        firsts = (starts[o] + count * (o[:1] + kinds == b"*b*") for o in seen if o[:1] in kinds)
        return sum(weights.get(first + offset, 0) for first in firsts)

    ids = range(count)
    known = [[o for o in seen if o in starts] for seen in observations(patterns, rows, encoding)]
    states = [[summed(seen, b"u*", y) for y in ids] for seen in known]
    steps = [[[summed(seen, b"b*", p * count + y) for y in ids] for p in ids] for seen in known[1:]]
    model = SimpleNamespace(labels=[y.decode() for y in labels], scale=1)
    return oracle.ranked(model, states, steps)


def random_expression(rng, simple=False):
    """A simple one has no *, and no plain atom after a ?."""
    repeats = rng.choices(["", "", "?", "?" if simple else "*"], k=rng.randint(0, 4))
    repeats = sorted(repeats) if simple else repeats
    atoms = [atom for atom in ATOMS if atom.isascii() or not simple]  # é? is two atoms
    body = "".join(rng.choice(atoms) + repeat for repeat in repeats)
    return rng.choice(["^", "" if body[:1] != "^" else "^"]) + body + rng.choice(["", "$"])


def random_patterns(rng, simple_matches=False):
    def macro():
        letter, row = rng.choice("xxXtTmM"), rng.choice(ROWS)
        simple = simple_matches and letter in "mM"
        expression = "" if letter in "xX" else f',"{random_expression(rng, simple)}"'
        return f"%{letter}[{row},{rng.randrange(2)}{expression}]" + rng.choice(["", "/"])

    patterns = ["*:%x[0,0]", *rng.choice([[], ["b"], ["*", "b", "b"]])]
    for _ in range(rng.randint(1, 5)):
        macros = "".join(macro() for _ in range(rng.randint(1, 3)))
        patterns.append(rng.choice(["u", "u:", "b:", "*:"]) + macros)
    return patterns


def random_rows(rng, length):
    return [rng.choices(CELLS, k=2) for _ in range(length)]


def random_file(rng, labels, sequences, draw=None):
    """A model with random patterns, and weights for most of what they find in the sequences."""
    draw = draw or rng.choice([lambda: rng.randint(-2, 2), lambda: rng.gauss(0, 2)])
    patterns = [pattern.encode() for pattern in random_patterns(rng)]
    found = {o for rows in sequences for seen in observations(patterns, rows) for o in seen}
    names = [name for name in sorted(found) if rng.random() < 0.9]
    total = sum(size_of(name, len(labels)) for name in names)
    numbers = sorted(rng.sample(range(total), int(total * rng.choice([0.05, 0.3, 1]))))
    return model_file(patterns, labels, names, {number: draw() for number in numbers})
