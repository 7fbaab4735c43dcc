"""The invariants that purecrf/fast/lanes.py states."""

import math
import random

import pytest

from purecrf.fast.lanes import MAX_TERMS, TERM, Lanes, Strips, UnpackableError
from purecrf.fast.viterbi import MaxPlus

SCALES = pytest.mark.parametrize("scale", [1.0, 0.001, 52.9, 2.0**31, 1.1e-100, 9e99])


def packed(units):
    """The definition of a packed row."""
    return sum(x << 64 * j for j, x in enumerate(units))


@SCALES
def test_packing_rounds_to_the_nearest_unit(scale):
    rng, lanes = random.Random(0), Lanes(5, scale)
    for _ in range(200):
        row = [rng.uniform(-1000, 1000) * scale for _ in range(5)]
        assert lanes.pack(row) == packed(round(w / lanes.unit) for w in row)
    assert lanes.unit / scale <= 2**-36
    assert lanes.rounded


def test_whole_weights_fit_exactly():
    lanes = Lanes(3, (2**31 - 1) / 9.5)
    row = [2**31 - 1, -(2**31) + 1, 1.0]
    assert lanes.unpack(lanes.pack(row)) == row
    assert not lanes.rounded


@SCALES
def test_the_largest_sum_stays_in_its_lanes(scale):
    lanes = Lanes(6, scale)
    units = [-TERM * MAX_TERMS, -(2**51), -1, 0, 2**51 - 1, TERM * MAX_TERMS]
    assert lanes.unpack(packed(units)) == [x * lanes.unit for x in units]
    biased = packed(units) + lanes.bias
    floats = lanes.read(biased.to_bytes(lanes.size, "little"))
    assert not biased & lanes.guards
    assert 0 < floats[0] < floats[1] < floats[4] < floats[5] < math.inf
    assert [x - lanes.zero for x in floats[1:5]] == [x * lanes.unit for x in units[1:5]]


@pytest.mark.parametrize("weight", [2048.0, -2048.001, -2e5, 1e300, -1e300, math.inf, math.nan])
def test_a_row_too_large_is_refused(weight):
    with pytest.raises(UnpackableError):
        Lanes(2, 1.0).pack([0.0, weight])


@pytest.mark.parametrize("span", [1, 4])
def test_strips_overlay_row_by_row(span):
    rng, lanes = random.Random(2), Lanes(2, 1.0)
    strips, size = Strips(lanes, span), 2**60 // (span + 1)
    rows = [
        [packed(rng.choices([-size, -1, 0, size], k=2)) for _ in range(span + 1)] for _ in range(30)
    ]
    laid = [sum(row << Strips.shift(lanes, k) for k, row in enumerate(strip)) for strip in rows]
    expected = [sum(rows[t - k][k] for k in range(span + 1)) for t in range(span, 30)]
    assert strips.overlay(strip + strips.base for strip in laid) == [
        x + lanes.bias for x in expected
    ]


@pytest.mark.parametrize("count", [1, 2, 9, 70])
@pytest.mark.parametrize(("state", "step"), [(3, 3), (1000, 500), (2**49, TERM // 4 - 1)])
def test_the_sweep_equals_max_plus_on_lists(count, state, step):
    rng, lanes = random.Random(3), Lanes(count, 1.0)

    def draw(size):
        return [rng.choice([-size, size, rng.randint(-size, size)]) for _ in range(count)]

    matrix, states = [draw(step) for _ in range(count)], [draw(state) for _ in range(60)]
    for row in states[::3]:
        row[1:2] = [-(2**60)][: count - 1]  # too low to be read exactly
    sweeper, trace = MaxPlus(lanes, [[x * lanes.unit for x in row] for row in matrix], 0), []
    sweeper.sweep(list(map(packed, states)), trace)
    assert len(trace) == len(states) - 1
    arriving = [0] * count
    for row, found in zip(states, trace):
        scores = [a + s for a, s in zip(arriving, row)]
        best = [max(s + matrix[p][y] for p, s in enumerate(scores)) for y in range(count)]
        arriving = [x - max(scores) for x in best]
        assert found == (packed(arriving), max(scores) * lanes.unit)


@pytest.mark.parametrize("best", [2**50, -(2**50), 2**60])
def test_the_sweep_refuses_a_best_score_it_cannot_read(best):
    with pytest.raises(UnpackableError):
        MaxPlus(Lanes(2, 1.0), [[0, 0], [0, 0]], 0).sweep([packed([best, best])])


@SCALES
def test_a_sparse_row_packs_as_its_dense_form_does(scale):
    rng, lanes = random.Random(4), Lanes(12, scale)
    for _ in range(200):
        few = {y: rng.uniform(-2000, 2000) * scale / 2 for y in rng.sample(range(12), 3)}
        assert lanes.pack_sparse(list(few.items())) == lanes.pack(
            [few.get(y, 0) for y in range(12)]
        )
    assert lanes.pack_sparse([(1, scale), (1, scale)]) == lanes.pack([0, 2 * scale] + [0] * 10)
    assert lanes.pack_sparse([(y, scale) for y in range(12)]) == lanes.pack([scale] * 12)
    for weight in math.nan, 4096 * scale:
        with pytest.raises(UnpackableError):
            lanes.pack_sparse([(0, weight)])
