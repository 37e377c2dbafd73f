"""When the metric method refits. Ages count only the cycles lived while learning."""

TICK = 125  # every refit and every check falls on a multiple of this
SELDOM = 100 * TICK
PATIENCE = 3000  # cycles of babbling, after which the agent mostly makes do without a geometry


def primaries_due(age: int) -> bool:
    ticks = 1 if age < 500 else 4 if age < 3000 else 12 if age < 6000 else 24
    return age % (ticks * TICK) == 0


def visual_due(age: int) -> bool:
    """Often while every cycle tells, then seldom enough to cost nothing."""
    return age in (375, 500, 750, 1000, 1375, 1875, 2750) or age % SELDOM == 0
