"""The invariants that purecrf/decoding/lanes.py states."""

import random

import pytest

from purecrf.decoding.lanes import BIAS, GUARD, MAX_TERMS, TERM, Lanes, MaxPlus, UnpackableError


def lanes_of(lanes, packed):
    return [x - BIAS for x in lanes.biased(packed)]


def test_the_bounds_leave_the_guard_bit_clear():
    assert TERM * MAX_TERMS == 2**60
    assert BIAS - 2**60 - 8 * TERM > 0
    assert BIAS + 2**60 + 8 * TERM < 2**62 < GUARD


@pytest.mark.parametrize("scale", [1.0, 0.001, 52.9, 3109.1, 2.0**31])
def test_packing_rounds_to_the_nearest_unit(scale):
    rng, lanes = random.Random(0), Lanes(5, scale)
    for _ in range(200):
        row = [rng.uniform(-400, 400) * scale for _ in range(5)]
        assert lanes_of(lanes, lanes.pack(row)) == [round(w / lanes.unit) for w in row]
    assert lanes.unit / scale <= 2**-36
    assert lanes.rounded


def test_whole_weights_fit_exactly():
    lanes = Lanes(3, (2**31 - 1) / 9.5)
    row = [2**31 - 1, -(2**31) + 1, 1]
    assert lanes.unpack(lanes.pack(row)) == row
    assert not lanes.rounded


def test_the_largest_sum_stays_in_its_lanes():
    lanes = Lanes(4, 1.0)
    row = [TERM, -TERM, -TERM, TERM]
    assert lanes_of(lanes, lanes.pack_units(row) * MAX_TERMS) == [x * MAX_TERMS for x in row]


@pytest.mark.parametrize("weight", [2048.0, -2048.0, 1e300, float("inf"), float("nan")])
def test_a_row_too_large_is_refused(weight):
    with pytest.raises(UnpackableError):
        Lanes(2, 1.0).pack([0.0, weight])


def test_a_sum_is_a_term_only_if_every_lane_is_small():
    rng, lanes = random.Random(1), Lanes(3, 1.0)
    edges = [0, -1, TERM - 1, -TERM, TERM, -TERM - 1, 2**60, -(2**60)]
    for _ in range(500):
        row = rng.choices(edges, k=3)
        packed = lanes.pack_units(row)
        if all(-TERM <= x < TERM for x in row):
            assert lanes.as_term(packed) == packed
        else:
            with pytest.raises(UnpackableError):
                lanes.as_term(packed)


@pytest.mark.parametrize(("state", "step"), [(3, 3), (1000, 500), (2**60, TERM), (TERM, TERM)])
def test_the_sweep_equals_max_plus_on_lists(state, step):
    rng = random.Random(2)

    def draw(size, count):
        return [rng.choice([-size, size, rng.randint(-size, size)]) for _ in range(count)]

    for count in (1, 2, 5, 9):
        lanes = Lanes(count, 1.0)
        matrix = [draw(step, count) for _ in range(count)]
        states = [draw(state, count) for _ in range(40)]
        trace = []
        MaxPlus(lanes, matrix, 0).sweep(list(map(lanes.pack_units, states)), trace)
        assert len(trace) == len(states)
        arriving = [0] * count
        for row, (packed, _) in zip(states, trace):
            scores = [a + s for a, s in zip(arriving, row)]
            best = [max(s + matrix[p][y] for p, s in enumerate(scores)) for y in range(count)]
            arriving = [x - max(scores) for x in best]
            assert lanes_of(lanes, packed - lanes.bias) == arriving
