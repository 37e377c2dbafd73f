"""The experiments, by name. `pri --help` imports this list, so it imports nothing slow.

Each is the module of its name, whose `run(study)` gives a `Report`.
"""

from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    cycles: int  # the default of --cycles
    least_cycles: int = 100


CATALOGUE = {
    "movements": Entry("How well are its own moves learned? (Table 2, Fig. 15)", 2500),
    "hidden-prey": Entry("Does it reach a prey that it no longer sees? (Figs 25-29)", 6000),
    "foraging": Entry("How well does it hunt, beside an all-knowing planner?", 6000),
    "recovery": Entry("Does it recover when its body or world changes in mid-life?", 6000),
    "ablation": Entry("What is each stage worth, and memory, and curiosity?", 6000),
}
