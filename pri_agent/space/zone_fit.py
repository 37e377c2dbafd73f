"""Fits the zones of one primary, one for each colour, to the trials of its action."""

import numpy as np

from pri_agent.compiled import Flags, FloatTable, Points, compiled, inlined, squared
from pri_agent.messages import Floats, Ints
from pri_agent.space.zones import Zone, Zones, along, chance, offset

ROUNDS = 7
# How far a zone may stray from where it stood: its two ends, its radius, the log of its edge and
# the log-odds of its strength. So a danger that is avoided, and no longer met, is not forgotten.
SPREAD = np.array([0.15, 0.1, 0.15, 0.1, 0.3, 0.5, 1.5])
SHARPEST, SOFTEST = 0.03, 0.3  # steps
SUREST = 4.0  # log-odds
LEAST_LEAK = 1e-4


@inlined
def _numbers(zone: Zone) -> Floats:
    start, end, strength = zone["start"], zone["end"], zone["strength"]
    soft = np.log(zone["edge"]), np.log(strength / (1 - strength))
    return np.array([start.real, start.imag, end.real, end.imag, zone["radius"], *soft])


@inlined
def _reshape(zone: Zone, numbers: Floats) -> None:
    zone["start"], zone["end"] = complex(numbers[0], numbers[1]), complex(numbers[2], numbers[3])
    zone["radius"] = max(numbers[4], 0.0)
    zone["edge"] = min(max(np.exp(numbers[5]), SHARPEST), SOFTEST)
    zone["strength"] = 1 / (1 + np.exp(-min(numbers[6], SUREST)))


@compiled
def _nearest(zones: Zones, start: Ints, points: Points, channel: Ints) -> Points:
    """By trial and channel, flat: the point nearest to that channel's zone, or one far away."""
    nearest = np.full((len(start) - 1, len(zones)), 1e3 + 0j)
    least = np.empty(len(zones))
    for trial in range(len(start) - 1):
        least[:] = np.inf
        for at in range(start[trial], start[trial + 1]):
            gap = squared(offset(zones[channel[at]], points[at]))
            if gap < least[channel[at]]:
                nearest[trial, channel[at]], least[channel[at]] = points[at], gap
    return nearest.ravel()


@compiled
def _solved(system: FloatTable, target: Floats) -> Floats:
    """Gaussian elimination of a positive definite system. LAPACK takes long to link."""
    for pivot in range(len(target)):
        for row in range(len(target)):
            share = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            target[row] -= share * target[pivot]
            for column in range(len(target)):
                system[row, column] -= share * system[pivot, column]
    return target / np.diag(system)


@compiled
def fit_zones(
    zones: Zones, start: Ints, points: Points, channel: Ints, happened: Flags
) -> tuple[float, Floats]:
    """Reshape `zones`, one for each channel, by Fisher scoring of their noisy-OR.

    Trial t had the points from start[t] to start[t + 1] around it. Gives the leak, and how much
    each zone adds to the log-likelihood.
    """
    count = len(zones)
    prior, worth, slope = np.empty((count, 7)), np.zeros(count), np.empty(7)
    for each in range(count):
        prior[each] = _numbers(zones[each])
    leak, chances = 0.005, np.empty(count)
    for round_ in range(ROUNDS):
        nearest = _nearest(zones, start, points, channel).reshape(-1, count)
        score, information = np.zeros((count, 7)), np.zeros((count, 7, 7))
        worth[:], leaked = 0, 0.0
        for trial, event in enumerate(happened):
            spared = 1 - leak
            for each in range(count):
                chances[each] = chance(
                    zones[each], squared(offset(zones[each], nearest[trial, each]))
                )
                spared *= 1 - chances[each]
            leaked += event * leak / (1 - spared)
            for each in range(count):
                if not chances[each]:
                    continue
                zone, others = zones[each], spared / (1 - chances[each])
                worth[each] += np.log((1 - spared) / (1 - others) if event else 1 - chances[each])
                away, share = offset(zone, nearest[trial, each]), along(zone, nearest[trial, each])
                distance = np.sqrt(squared(away)) + 1e-9
                steep = (1 - chances[each] / zone["strength"]) / zone["edge"]
                way = away / distance * steep
                slope[0], slope[1] = way.real * (1 - share), way.imag * (1 - share)
                slope[2], slope[3] = way.real * share, way.imag * share
                slope[4], slope[5] = steep, steep * (distance - zone["radius"])
                slope[6] = 1 - zone["strength"]
                scale, variance = others * chances[each], spared * (1 - spared)
                for i in range(7):
                    score[each, i] += scale * slope[i] * (event - 1 + spared) / variance
                    for j in range(7):
                        information[each, i, j] += scale**2 * slope[i] * slope[j] / variance
        leak = max(leaked / (len(happened) + 1), LEAST_LEAK)
        for each in range(count * (round_ < ROUNDS - 1)):
            now = _numbers(zones[each])
            for i in range(7):
                information[each, i, i] += SPREAD[i] ** -2
                score[each, i] += (prior[each, i] - now[i]) / SPREAD[i] ** 2
            step = _solved(information[each], score[each])
            _reshape(zones[each], now + 0.8 * step / max(1.0, np.abs(step / SPREAD).max()))
    return leak, worth
