"""Teaching a model its mistakes, while changing its other answers as little as we can.

Each example's labels must outscore every legal rival by a margin. That is a great many linear
constraints, of which few matter. So find each example's strongest rival, solve the constraints
met so far at the least cost, and repeat until no rival is left. What a change costs is in `_eases`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, cast

from ..core.basics import Path
from ..decoding.lattice import Lattice
from ..decoding.plain import features_of
from ..decoding.recognition import screened
from ..errors import Error, InputError
from ..features.items import as_sequence
from ..model import Model
from ..tagger import Search, Tagger, check_is_tagger
from .adjust import with_rows

# In real units, for each label in which a rival differs. A mended label needs a wide margin to
# carry over to other input. One that was right already need only stay so.
_MARGIN, _KEEPING_MARGIN = 1.5, 0.1
_TOLERANCE = 0.01  # by which a constraint may be missed
_MOST_SHARING = 3  # mistakes that make an attribute easier to move
# Examples that differ only in a common attribute need it to move, and the solver is slow to move
# what has little ease. So if it fails, it starts again with the next of these floors.
_LEAST_EASES = 1e-8, 1e-4, 1e-2
_SOFTNESS = 1e-10  # lets two constraints that oppose each other settle halfway
_MOST_ROUNDS = 100
_MOST_STEPS = 30_000  # in a round, beyond some for each constraint

Weight = tuple[str, int]  # an attribute and a label
Term = tuple[dict[int, float], int, float, float]  # an attribute's changes, y, value, value * ease


class Lesson(NamedTuple):
    """What `teach` returns. `model` stores the tagger's rules, since it was taught under them."""

    model: Model
    corrected: int  # how many examples were wrong
    changed_weights: int


def teach(tagger: Tagger, examples: Iterable[tuple[Iterable[object], Sequence[str]]]) -> Lesson:
    """A model that gives each (items, labels) pair its labels. The tagger's own is untouched.

    An example that is right already stays right, so good ones guard against a lesson that spreads
    too far. One that cannot be learnt raises InputError. Transitions are never changed.
    """
    check_is_tagger(tagger, "teach")
    numbered = enumerate(examples, 1)
    made = (Exercise(tagger, *pair, f"example {n}") for n, pair in numbered)
    pairs = screened(tagger.model, ((example.items, example) for example in made))
    return learn(tagger, [example for _, example in pairs])


class Exercise:
    """A sequence and its right labels. `place` names it in errors."""

    def __init__(
        self, tagger: Tagger, items: Iterable[object], labels: Iterable[str], place: str
    ) -> None:
        self.place = place
        try:
            self.items = as_sequence(items)
            self.path = tagger.rules.label_ids(labels, "labels")
            if len(self.path) != len(self.items):
                raise InputError(f"{len(self.path)} labels were given for {len(self.items)} items")
            if broken := tagger.broken_rules([tagger.labels[y] for y in self.path]):
                raise InputError(f"the labels break the rule {broken[0]}")
            self.attributes, self.steps = features_of(tagger.model).attributes(self.items)
            self.lattice = tagger.lattice(self.items).in_real_units()
            self.mistakes = self.wrong_positions(tagger)
        except Error as error:
            raise InputError(f"{place}: {error}") from None
        self.margins = [_KEEPING_MARGIN] * len(self.path)
        for t in self.mistakes:
            self.margins[t] = _MARGIN

    def wrong_positions(self, tagger: Tagger) -> list[int]:
        found = tagger.decode(self.items).label_ids
        return [t for t, label in enumerate(self.path) if found[t] != label]


def learn(
    tagger: Tagger, examples: Sequence[Exercise], report: Callable[[int], None] = lambda done: None
) -> Lesson:
    """`teach`, which calls `report` with the number of rounds done."""
    _refuse_twins(examples)
    rules = tagger.rules
    model = tagger.model.replace(
        rules=rules.rules or None,
        search=rules.search if rules.rules else None,
        read_as=tagger.read_as,
    )
    corrected = sum(bool(example.mistakes) for example in examples)
    if not corrected:
        return Lesson(model, 0, 0)
    eases = _eases(model, examples)
    for least in _LEAST_EASES:
        solver = _Solver({name: max(ease, least) for name, ease in eases.items()})
        for done in range(_MOST_ROUNDS):
            report(done)
            added = sum(solver.add_rivals(tagger, example) for example in examples)
            if not (added and solver.solve()):
                break
        # A quantized model keeps whole numbers, unless they are too coarse to hold the lesson.
        for rounding in (round, float) if model.scale != 1 else (float,):
            taught, count = _changed(model, solver.changes, rounding)
            if not (wrong := _still_wrong(taught, tagger, examples)):
                return Lesson(taught, corrected, count)
    raise solver.failure(wrong)


def _still_wrong(taught: Model, tagger: Tagger, examples: Sequence[Exercise]) -> list[Exercise]:
    """The exact search is asked too, since a greedy one could overlook a lost margin."""
    rules: list[Any] = [tagger.rules.rules, *tagger.rules.custom]
    checkers = [Tagger(taught, rules, cast(Search, search)) for search in {tagger.search, "exact"}]
    return [example for example in examples if any(map(example.wrong_positions, checkers))]


def _refuse_twins(examples: Sequence[Exercise]) -> None:
    first: dict[str, Exercise] = {}
    for example in examples:
        twin = first.setdefault(repr((example.attributes, example.steps)), example)
        if twin.path != example.path:
            raise _contradiction(twin, example)


def _contradiction(first: Exercise, second: Exercise) -> InputError:
    return InputError(
        f"{first.place} and {second.place} contradict each other: where their labels differ, "
        "they look alike to the model; correct one, or leave it out"
    )


def _changed(
    model: Model, changes: dict[str, dict[int, float]], rounding: Callable[[float], float]
) -> tuple[Model, int]:
    """The model with the real changes added, and how many weights that moves."""
    rows, count = {}, 0
    for name, row_changes in changes.items():
        row = list(model.weights.get(name, [0] * len(model.labels)))
        for y, change in row_changes.items():
            if (stored := row[y] + rounding(change * model.scale)) != row[y]:
                row[y] = stored
                rows[name] = row
                count += 1
    return with_rows(model, rows), count


def _eases(model: Model, examples: Sequence[Exercise]) -> dict[str, float]:
    """How freely each attribute of the examples may move.

    Moving an attribute changes every item that has it, so a common one does wide damage. The
    training data is not at hand, but a common attribute shows itself: the model has many large
    weights for it, and it turns up on items that were right. One that several mistakes share,
    with the same right label, is what they have in common, and moving it is what carries over.
    """
    on_right_items: Counter[str] = Counter()
    sharing: dict[Weight, set[Exercise]] = defaultdict(set)
    largest: dict[str, float] = defaultdict(float)
    for example in examples:
        mistakes = set(example.mistakes)
        for t, attributes in enumerate(example.attributes):
            for name, value in attributes:
                largest[name] = max(largest[name], abs(value), 1)
                if value and t in mistakes:
                    sharing[name, example.path[t]].add(example)
                elif value:
                    on_right_items[name] += 1
    shared: Counter[str] = Counter()
    for (name, _), alike in sharing.items():
        shared[name] = max(shared[name], len(alike))

    eases = {}
    for name, value in largest.items():
        row = model.weights.get(name, ())
        count, size = sum(map(bool, row)), value * sum(map(abs, row)) / model.scale
        sharers = min(shared[name] or 1, _MOST_SHARING)
        ease = (sharers / (1 + count) / (1 + size)) ** 2 / (1 + on_right_items[name])
        # A large value multiplies a change, on other items too.
        eases[name] = ease / value / value
    return eases


class _Constraint:
    """That an example beats one rival: the sum of value * change must reach `needed`."""

    def __init__(self, example: Exercise, terms: list[Term], needed: float) -> None:
        self.example = example
        self.terms = terms
        self.needed = needed
        self.force = 0.0  # its Lagrange multiplier: how hard it has pushed so far
        self._gain = sum([value * push for _, _, value, push in terms]) + _SOFTNESS

    def shortfall(self) -> float:
        reached = sum([row[y] * value for row, y, value, _ in self.terms])
        return self.needed - reached - _SOFTNESS * self.force

    def step(self) -> bool:
        """Hildreth's step: push just enough, or take back what is no longer needed."""
        more = max(self.shortfall() / self._gain, -self.force)
        if abs(more) * self._gain < _TOLERANCE:
            return False
        self.force += more
        for row, y, _, push in self.terms:
            row[y] += more * push
        return True


class _Solver:
    """Minimises the sum of change ** 2 / ease, over the constraints that it has been given."""

    def __init__(self, eases: dict[str, float]) -> None:
        self.changes: dict[str, dict[int, float]] = {}  # attribute -> label -> real change
        self._constraints: dict[tuple[Exercise, tuple[int, ...]], _Constraint] = {}
        self._eases = eases

    def add_rivals(self, tagger: Tagger, example: Exercise) -> int:
        """Constrain the labelling that comes furthest inside the margin, and count what is new."""
        right, states = example.path, []
        for t, scores in enumerate(example.lattice.states):
            scores = [
                score + example.margins[t] * (y != right[t]) for y, score in enumerate(scores)
            ]
            for name, value in example.attributes[t]:
                for y, change in self.changes[name].items() if name in self.changes else ():
                    scores[y] += value * change
            states.append(scores)
        lattice = Lattice(states, example.lattice.transitions, 1.0)
        # Greedy search can miss the best legal path, but never the best of all.
        is_greedy = tagger.search == "greedy"
        rival = lattice.best_path() if is_greedy else tagger.rules.best_path(lattice, {})
        # Each wrong stretch is a rival of its own, which saves rounds in a long sequence.
        parts = [path for path in _stretches(right, rival) if tagger.rules.allows(path, {})]
        count = len(self._constraints)
        for path in [*parts, rival]:
            key, lead = (example, tuple(path)), lattice.score(path) - lattice.score(right)
            if lead > _TOLERANCE and key not in self._constraints:
                self._constraints[key] = self._constraint(example, path)
        return len(self._constraints) - count

    def _constraint(self, example: Exercise, rival: Path) -> _Constraint:
        values: dict[Weight, float] = defaultdict(float)
        needed = example.lattice.score(rival) - example.lattice.score(example.path)
        for t, (right, wrong) in enumerate(zip(example.path, rival)):
            if right != wrong:
                needed += example.margins[t]
                for name, value in example.attributes[t]:
                    values[name, right] += value
                    values[name, wrong] -= value
        terms = [
            (self.changes.setdefault(name, defaultdict(float)), y, value, value * self._eases[name])
            for (name, y), value in values.items()
            if value
        ]
        return _Constraint(example, terms, needed)

    def solve(self) -> bool:
        """Step until no constraint moves. Returns False if they do not settle."""
        everything = list(self._constraints.values())
        steps_left = _MOST_STEPS + 500 * len(everything)
        while moving := [one for one in everything if one.step()]:
            steps_left -= len(everything)
            while moving and steps_left > 0:  # those that moved are the likeliest to move again
                steps_left -= len(moving)
                moving = [one for one in moving if one.step()]
            if steps_left <= 0:
                return False
        return True

    def failure(self, wrong: list[Exercise]) -> InputError:
        """Constraints that cannot all hold push far harder than any others."""
        ranked = sorted(self._constraints.values(), key=lambda one: -one.force)
        opposed = list(dict.fromkeys(one.example for one in ranked[:2]))
        if len(opposed) == 2 and ranked[1].force > ranked[0].force / 10:
            return _contradiction(*opposed)
        return InputError(
            f"{wrong[0].place} cannot be learnt: its attributes do not tell its labels apart "
            "from others; check its labels, or leave it out"
        )


def _stretches(right: Path, rival: Path) -> Iterator[Path]:
    """The right path, with one run of the rival's differing labels at a time."""
    for differs, run in groupby(range(len(right)), key=lambda t: right[t] != rival[t]):
        if differs:
            positions = list(run)
            start, end = positions[0], positions[-1] + 1
            yield right[:start] + rival[start:end] + right[end:]
