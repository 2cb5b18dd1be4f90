"""Each model's scores on each day, in a few numbers: how well they ranked, and how they were calibrated."""

import numpy as np

from baserate.measure.arrays import Floats, ratio, sums
from baserate.measure.metrics.scores import Histograms, roc_auc

_WIDEST_LOG_ODDS, _BANDS_A_UNIT = 7, 2
_NEWTON_STEPS = 12


def summaries(h: Histograms) -> dict[str, Floats]:
    """The columns of `SourceCounts.score_days`, with an entry for each slice.

    `positives` and `negatives` are effective sample sizes. The last three are NaN unless scores are
    probabilities.
    """
    positives, negatives = h.total(h.positives), h.total(h.negatives)
    slope, slope_variance = calibration_slope(h)
    of_probabilities = {
        "mean_score": ratio(h.total(h.positive_scores + h.negative_scores), h.weight),
        "slope": slope,
        "slope_variance": slope_variance,
    }
    return {
        "positives": ratio(positives, h.units[0]),
        "negatives": ratio(negatives, h.units[1]),
        "prevalence": ratio(positives, h.weight),
        "roc_auc": roc_auc(h).value,
        **{name: np.where(h.are_probabilities, each, np.nan) for name, each in of_probabilities.items()},
    }


def calibration_slope(h: Histograms) -> tuple[Floats, Floats]:
    """Cox's calibration slope, with its variance: that of a logistic regression on the scores' log-odds.

    It is 1 for calibrated scores, lower for overconfident ones and higher for underconfident ones. A normal
    prior of standard deviation 2, about the calibrated line, keeps the fit finite when the classes separate.
    """
    x, positives, rows, squares = _bands(h)
    size = ratio(rows.sum(1), squares.sum(1), 0)[:, None]  # makes the weights count as Kish's effective rows
    design, positives, rows = np.stack([np.ones_like(x), x], axis=2), positives * size, rows * size
    calibrated, prior = np.array([0.0, 1.0]), np.eye(2) / 4
    fit: Floats = np.tile(calibrated, (h.size, 1))
    for _ in range(_NEWTON_STEPS):
        p = (1 + np.tanh(np.einsum("sbk,sk->sb", design, fit) / 2)) / 2
        score = np.einsum("sbk,sb->sk", design, positives - rows * p) - (fit - calibrated) @ prior
        covariance = np.linalg.inv(
            design.transpose(0, 2, 1) @ (design * (rows * p * (1 - p))[..., None]) + prior
        )
        step = np.einsum("skl,sl->sk", covariance, score)
        # Far from the fit, Newton's method overshoots. So no step is longer than 1.
        fit += step / np.maximum(1, np.abs(step * [1, 2]).max(axis=1, keepdims=True))
    return fit[:, 1], covariance[:, 1, 1]


def _bands(h: Histograms) -> tuple[Floats, Floats, Floats, Floats]:
    """By slice and band of log-odds: the mean log-odds, the positives, the rows and their squared weights."""
    rows, least = h.positives + h.negatives, 1 / (1 + np.exp(_WIDEST_LOG_ODDS))
    mean = np.clip(ratio(h.positive_scores + h.negative_scores, rows, 0.5), least, 1 - least)
    x, count = np.log(mean / (1 - mean)), 2 * _WIDEST_LOG_ODDS * _BANDS_A_UNIT + 1
    band = h.slice * count + np.rint((x + _WIDEST_LOG_ODDS) * _BANDS_A_UNIT).astype(np.int64)
    summed, positives, weight, squares = (
        sums(band, each, h.size * count).reshape(h.size, count)
        for each in (x * rows, h.positives, rows, h.positive_squares + h.negative_squares)
    )
    return ratio(summed, weight, 0), positives, weight, squares
