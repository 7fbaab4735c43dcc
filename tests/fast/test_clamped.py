"""A fast answer stands only if all the paths through a mask, together, are negligible."""

from math import exp

import pytest
from pytest import approx
from support import is_fast

from purecrf import Model, Tagger

MASK = -5000


def staying(lead, neutral):
    """Staying on A scores about `lead` more than each of `neutral` + 1 masked changes to B.

    The rule makes the search stay, however well those score. They still have their probability.
    """
    model = Model(["A", "B"], {}, [[0, MASK], [MASK, 0]])
    loss = (MASK + lead) / 10
    # Nothing ties, since a close call goes to the plain decoder anyway.
    rows = [[0, loss - 3]] * 10 + [[0, -1e-4]] * neutral + [[loss, 0]] * 10
    result = Tagger(model, {"not_last": ["B"]}, decoder="packed").decode_scores(rows)
    assert set(result.labels) == {"A"}
    assert result.probability == approx(1 / (1 + (neutral + 1) * exp(-lead)))
    return result


@pytest.mark.parametrize(("lead", "neutral"), [(1, 0), (49, 0), (55, 1000)])
def test_masked_paths_that_lose_but_still_matter_are_left_to_the_plain_decoder(lead, neutral):
    assert (neutral + 1) * exp(-lead) > exp(-50)
    assert not is_fast(staying(lead, neutral))


def test_masked_paths_that_are_far_behind_are_accepted():
    assert is_fast(staying(1000, 100))
