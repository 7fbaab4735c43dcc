"""A stand-in for CRF++'s `CRFPP` binding.

It lacks the binding's `crfpp_learn` and `crfpp_test`. It adds `constraints=`, pickling, and a flag
for a model that is not in UTF-8, as in `--encoding=euc-jp`.

Its answers differ in these ways:

- `prob`, `Z`, `alpha`, `beta` and `next` are right even without -v1 or -n.
- `parse(text)` skips leading blank lines, and `add` drops a row's line end.
- After `parse(text)`, `next()` starts again from the best labelling. It stops after 10,000.
- An index out of range raises IndexError.
- `set_cost_factor` changes one tagger, not all that share its Model.
- A label with a penalty of -inf has probability 0, not NaN, and `next()` never gives it. If a
  token has no label left, `parse()` returns False.
"""

from __future__ import annotations

import getopt
from collections.abc import Sequence
from itertools import accumulate, dropwhile, takewhile
from math import inf
from typing import Optional, TypeVar, Union

from .. import limits, tagger
from ..core.basics import Pairs
from ..core.marginals import forward_backward
from ..decoding.checks import without_forbidden
from ..decoding.lattice import Lattice
from ..errors import Error, InputError, ModelError
from ..formats import load
from ..result import Labelling, Result
from ..rules import Constraints
from ..weights import checked_number
from . import installed
from .crfpp_ties import nbest_as_crfpp
from .layouts import Detail, crf_test_layout, split_columns

VERSION = "0.59"  # the release whose behaviour this follows
_Value = TypeVar("_Value")
_FLAGS = ["model=", "nbest=", "verbose=", "cost-factor=", "output=", "encoding="]


class _OpenError(ModelError, RuntimeError):
    """The binding raises RuntimeError for whatever keeps a model from opening."""


class _RangeError(InputError, IndexError):
    """The binding reads whatever memory lies at a bad index."""


class Model:
    """A model and crf_test's flags, from a string such as "-m model -v1 -n3"."""

    def __init__(self, arg: str, constraints: Constraints = None) -> None:
        try:
            pairs = getopt.gnu_getopt(arg.split(), "m:n:v:c:o:", _FLAGS)[0]
            flags = {flag.lstrip("-")[0]: value for flag, value in pairs}
            self._nbest, self._vlevel = int(flags.get("n", 0)), int(flags.get("v", 0))
            self._cost_factor = float(flags.get("c", 1))
            if not self._cost_factor > 0:
                raise ModelError("cost factor must be positive")
            if "m" not in flags:
                raise ModelError("no model was named; pass -m FILE")
            self._model = load(flags["m"], encoding=flags.get("e"))
            if not self._model.templates:
                raise ModelError(f"{flags['m']} has no templates, so it is not a CRF++ model")
            self._constraints = installed.chosen(constraints, flags["m"], installed.constraints)
            self._shared = self._tagger(self._cost_factor)
        except (getopt.GetoptError, OSError, ValueError) as error:
            raise _OpenError(str(error)) from None

    def _tagger(self, cost_factor: float) -> tagger.Tagger:
        scaled = self._model.replace(scale=self._model.scale / cost_factor)
        return tagger.Tagger(scaled, self._constraints)

    def createTagger(self) -> Tagger:
        created = Tagger.__new__(Tagger)
        created._begin(self)
        return created

    def getTemplate(self) -> str:
        return "".join(f"{template}\n" for template in self._model.templates)

    def what(self) -> str:
        return ""


class Tagger:
    """One sentence at a time: `add` rows, `parse`, then ask. i is a position; j, k label ids."""

    def __init__(self, arg: str, constraints: Constraints = None) -> None:
        self._begin(Model(arg, constraints))

    def _begin(self, model: Model) -> None:
        self._penalties: dict[tuple[int, int], float] = {}
        self._what = ""
        self.clear()
        self.set_model(model)

    def set_model(self, model: Model) -> bool:
        self._model = model
        self._tagger = model._shared
        self._nbest, self._vlevel, self._cost_factor = (
            model._nbest,
            model._vlevel,
            model._cost_factor,
        )
        self._forget()
        return True

    def clear(self) -> bool:
        self._rows: list[list[str]] = []
        self._forget()
        return True

    def _forget(self) -> None:
        self._result: Result | None = None
        self._ranked: list[Labelling] = []
        self._rank = -1  # of the path that `next` has stepped to
        self._tables: dict[str, Pairs] = {}

    def add(self, str: str) -> bool:  # as the binding names it
        row = split_columns(str.rstrip("\r\n"))
        if len(row) < self.xsize():
            self._what = f"too few columns: found {len(row)}, need {self.xsize()}"
            return False
        self._rows.append(row)
        if self._result:
            self._forget()
        return True

    def parse(self, text: Optional[str] = None) -> Union[bool, str, None]:
        """Tag the added rows. Given text, tag its first sentence and return crf_test's output."""
        if text is not None:
            self.clear()
            lines = [line.strip(" \t\r") for line in text.removeprefix("\ufeff").split("\n")]
            if not all(map(self.add, takewhile(bool, dropwhile(lambda line: not line, lines)))):
                return None
        self._forget()
        try:
            result = self._parsed()
            if text is None:
                return True
            level = self._vlevel
            detail = Detail(level >= 1, level >= 1, level >= 2, self._nbest)
            return crf_test_layout(self._rows, result, detail, self._tagger.rules)
        except Error as error:
            self._what = str(error)
            return False if text is None else None

    def _parsed(self) -> Result:
        if self._result is None:
            self._result = self._penalized() if self._penalties else self._tagger.decode(self._rows)
        return self._result

    def _penalized(self) -> Result:
        real = self._tagger.lattice(self._rows).in_real_units()
        states = [
            [score + self.penalty(i, j) for j, score in enumerate(row)]
            for i, row in enumerate(real.states)
        ]
        lattice, rules = Lattice(states, real.transitions, 1.0), self._tagger.rules
        choices = without_forbidden({}, states)
        return Result(lattice, rules.best_path(lattice, choices), rules, choices)

    def next(self) -> bool:
        """Step to the next best path. The first call gives the best."""
        wanted = self._rank + 2
        if len(self._ranked) < wanted <= limits.NBEST:
            count = min(max(2 * wanted, self._nbest), limits.NBEST)
            more = nbest_as_crfpp(self._parsed(), count, self._tagger.rules)
            seen = {tuple(path.labels) for path in self._ranked}  # ties may come in a new order
            self._ranked += [path for path in more if tuple(path.labels) not in seen]
        if not self._rows or wanted > len(self._ranked):
            return False
        self._rank += 1
        return True

    def _path(self) -> Labelling:
        return self._ranked[self._rank] if self._rank >= 0 else self._result or self._parsed()

    def y(self, i: int) -> int:
        return _at(self._path().label_ids, i)

    result = y

    def y2(self, i: int) -> str:
        return _at(self._path().labels, i)

    def yname(self, i: int) -> str:
        return _at(self._tagger.labels, i)

    def x(self, i: int, j: int) -> str:
        return _at(_at(self._rows, i), j)

    def answer(self, i: int) -> int:
        return 0

    def prob(self, i: Optional[int] = None, j: Optional[int] = None) -> float:
        if i is None:
            return self._path().probability
        return _at(self._parsed().marginals, i)[self.y2(i) if j is None else self.yname(j)]

    def Z(self) -> float:
        return self._parsed().log_z

    def emission_cost(self, i: int, j: int) -> float:
        lattice = self._parsed().lattice
        return lattice.real(_at(_at(lattice.states, i), j))

    def next_transition_cost(self, i: int, j: int, k: int) -> float:
        lattice = self._parsed().lattice
        return lattice.real(_at(_at(_at(lattice.transitions, i), j), k))

    def prev_transition_cost(self, i: int, j: int, k: int) -> float:
        return self.next_transition_cost(i - 1, k, j)

    def best_cost(self, i: int, j: int) -> float:
        return self.emission_cost(i, j) + self._table("arriving", i, j)

    def alpha(self, i: int, j: int) -> float:
        return self._table("alpha", i, j)

    def beta(self, i: int, j: int) -> float:
        return self.emission_cost(i, j) + self._table("beta", i, j)

    def _table(self, name: str, i: int, j: int) -> float:
        if not self._tables:
            lattice = self._parsed().lattice.in_real_units()
            alpha, beta, shifts = forward_backward(lattice.states, lattice.transitions)
            so_far = list(accumulate(shifts))
            self._tables = {
                "arriving": lattice.arriving(),
                "alpha": [[a + shift for a in row] for row, shift in zip(alpha, so_far)],
                "beta": [[b + so_far[-1] - shift for b in row] for row, shift in zip(beta, so_far)],
            }
        return float(_at(_at(self._tables[name], i), j))

    def set_penalty(self, i: int, j: int, penalty: float) -> None:
        _at(self._rows, i), self.yname(j)
        self._penalties[i, j] = -inf if penalty == -inf else checked_number(penalty, "the penalty")

    def penalty(self, i: int, j: int) -> float:
        return self._penalties.get((i, j), 0.0)

    def size(self) -> int:
        return len(self._rows)

    def empty(self) -> bool:
        return not self._rows

    def xsize(self) -> int:
        return self._tagger.model.columns

    def ysize(self) -> int:
        return len(self._tagger.labels)

    def dsize(self) -> int:
        model, labels = self._tagger.model, self.ysize()
        maxid: int | None = model.origin.get("maxid")
        return maxid or (len(model.weights) + (len(model.bigrams) or 1) * labels) * labels

    def vlevel(self) -> int:
        return self._vlevel

    def set_vlevel(self, vlevel: int) -> None:
        self._vlevel = vlevel

    def nbest(self) -> int:
        return self._nbest

    def set_nbest(self, nbest: int) -> None:
        self._nbest = nbest

    def cost_factor(self) -> float:
        return self._cost_factor

    def set_cost_factor(self, cost_factor: float) -> None:
        if cost_factor > 0 and cost_factor != self._cost_factor:  # the binding ignores the rest
            self._tagger = self._model._tagger(cost_factor)
            self._cost_factor = float(cost_factor)

    def what(self) -> str:
        return self._what

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_result": None, "_ranked": [], "_rank": -1, "_tables": {}}


def _at(values: Sequence[_Value], index: int) -> _Value:
    if not 0 <= index < len(values):
        raise _RangeError(f"index {index} is not below {len(values)}")
    return values[index]
