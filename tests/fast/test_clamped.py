"""A clamped answer stands only if all the paths through a mask, together, are negligible."""

from math import exp

import pytest

from purecrf.fast.clamped import ClampedLattice
from purecrf.fast.lanes import UnpackableError
from purecrf.fast.lattice import MASK, ConstantLattice, PackedChain


def check_staying(lead, neutral):
    """Staying on label 0 scores `lead` more than each of `neutral` + 1 masked changes of label."""
    chain = PackedChain([[0, MASK], [MASK, 0]], 1.0, {})
    loss = (MASK + lead) / 10
    states = [[0, loss]] * 10 + [[0, 0]] * neutral + [[loss, 0]] * 10
    packed = ConstantLattice(chain, list(map(chain.lanes.pack, states)), 1)
    ClampedLattice(chain, packed, states).check([0] * len(states))


@pytest.mark.parametrize(("lead", "neutral"), [(1, 0), (49, 0), (55, 1000)])
def test_masked_paths_that_lose_but_still_matter_are_refused(lead, neutral):
    assert (neutral + 1) * exp(-lead) > exp(-50)
    with pytest.raises(UnpackableError):
        check_staying(lead, neutral)


def test_masked_paths_that_are_far_behind_are_accepted():
    check_staying(1000, 100)
