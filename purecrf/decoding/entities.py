"""The exact probability of an entity: that of all the labellings which contain it.

Multiplying marginals would be wrong. Neighbouring labels depend on each other, the entity must
also stop where it does, and there may be several ways to spell it (B I, or a stray I and I).
"""

from __future__ import annotations

from collections.abc import Sequence

from ..chunks import OUTSIDE, Part
from .posterior import Posterior


def entity_probability(
    posterior: Posterior, parts: Sequence[Part], kind: str, start: int, end: int, length: int
) -> float:
    """`parts` is what each label id means, and `length` is that of the whole sequence."""
    members = [y for y, part in enumerate(parts) if part.kind == kind and part is not OUTSIDE]
    followers = {p: [y for y in members if parts[p].is_continued_by(parts[y])] for p in members}

    # shares[t][y] = P(label y at t, in an entity of this kind that began at `start`):
    #   shares[start][y] = P(y at start) - P(y at start, continuing an entity from before)
    #   shares[t + 1][y] = sum over the p that y continues of shares[t][p] * P(y at t + 1 | p at t)
    shares = posterior.shares(start, members)
    if start > 0:
        earlier = posterior.shares(start - 1, members)
        for y, share in posterior.continued(start - 1, earlier, followers).items():
            shares[y] -= share
    for t in range(start, end - 1):
        shares = posterior.continued(t, shares, followers)
    total = sum(shares.values())
    if end < length:  # less the entities that run on past the end
        total -= sum(posterior.continued(end - 1, shares, followers).values())
    return min(max(total, 0.0), 1.0)
