"""The smooth bend that explains where a label's pieces were found. Lengths are canvas pixels.

It is the mean of a Gaussian process. A piece's offset is the sum of the bend, of the shift of its
rows, of its block's own wander or slide, and of an error. Only the first is returned.
"""

from typing import NamedTuple

import numpy as np

from edge_app.reader.geometry import Points
from edge_app.reader.register.pieces import REACH_PX, STEPS, Matches

# Standard deviations of what a piece's offset is made of.
_BEND_PX, _ROWS_PX, _WANDER_PX, _SLIP_PX, _ERROR_PX = 20, 25, 0.7, 3, 0.6
_BEND_OVER_PX, _TILT_OVER_PX = 180, 300
_ROUNDS = 4


class SmoothBend(NamedTuple):
    places: Points
    pulls: Points
    found: float
    """The share of the fixed pieces that it explains."""

    def at(self, points: Points) -> Points:
        offsets: Points = _covariance(points.reshape(-1, 2), self.places) @ self.pulls
        return offsets.reshape(points.shape)


def fit_bend(matches: Matches) -> SmoothBend:
    """A piece may match every line and letter in reach. So those with one clear match go first,
    and then each is looked for where all the others say that it must be."""
    one_part, one_row = (each[:, None] == each for each in (matches.parts, matches.rows))
    # The rows of most pieces stay, and others close up against them.
    one_row &= ~one_row[one_row.sum(axis=0).argmax()]
    across = one_part * np.where(matches.slides, REACH_PX, _WANDER_PX) ** 2
    down = one_part * np.where(matches.is_band, _SLIP_PX, _WANDER_PX) ** 2 + one_row * _ROWS_PX**2
    covariances = _covariance(matches.places, matches.places) + np.stack([across, down])
    means = np.zeros((2, len(across)))
    variances = np.full_like(means, _BEND_PX**2)
    for turn in range(_ROUNDS):
        targets, weights, trust = _choose(matches.scores, means, variances)
        # One band or rule is much like the next, so they wait for the text.
        weights[:, matches.is_rule] *= bool(turn)
        weights[:, matches.is_band] *= [[0], [0.15 * bool(turn)]]
        surprise = ((targets - means) ** 2 - 4 * variances).clip(0)
        errors = _ERROR_PX**2 / (weights + 1e-5) + surprise
        inverses = np.linalg.inv(covariances + errors[:, None] * np.eye(len(across)))
        pulls, own = (inverses @ targets[..., None])[..., 0], inverses.diagonal(0, 1, 2)
        # What each piece's offset would be, and how surely, were it left out.
        means, variances = targets - pulls / own, 1 / own - errors + 3
    return SmoothBend(matches.places, pulls.T, float(trust[~matches.is_band].mean()))


def _covariance(first: Points, second: Points) -> Points:
    """Matérn's, which allows a crease and no tear, and a perspective of the whole."""
    apart = np.abs((first @ (1, 1j))[:, None] - second @ (1, 1j)).astype(np.float32) / _BEND_OVER_PX
    first, second = ((each - second.mean(axis=0)) / _TILT_OVER_PX for each in (first, second))
    tilt = first @ second.T
    return np.asarray(_BEND_PX**2 * ((1 + apart) * np.exp(-apart) + (tilt + 1) ** 2 + 20 * tilt))


def _choose(scores: Points, means: Points, variances: Points) -> tuple[Points, Points, Points]:
    """Each piece's likeliest offset in x and y, the weight of either, and how well it matches."""
    each = np.arange(len(scores))
    # Five deviations from where it is expected cost as much as a perfect match gains.
    costs = ((STEPS - means[..., None]) ** 2 / variances[..., None] / 25).astype(np.float32)
    worth = scores - costs[0, :, None] - costs[1, ..., None]
    along = np.stack([worth.max(axis=1), worth.max(axis=2)])
    x, y = best = along.argmax(axis=2).clip(1, len(STEPS) - 2)
    score = scores[each, y, x]
    before, after = (np.stack([scores[each, y, x + s], scores[each, y + s, x]]) for s in (-1, 1))
    # A rule has a ridge and no peak, and so says nothing along itself.
    sharpness = (2 * score - before - after).clip(1e-3)
    targets = STEPS[best] + ((after - before) / sharpness).clip(-1.5, 1.5)
    is_another = np.abs(np.arange(len(STEPS)) - best[..., None]) > 2
    lead = along.max(axis=2) - np.where(is_another, along, -9).max(axis=2)
    trust = np.interp(score, (0.4, 0.85), (0, 1)) ** 2
    clarity = np.interp(lead, (0, 0.25), (0, 1)) * np.interp(sharpness, (0, 0.05), (0, 1))
    return targets, trust * clarity**2, trust
