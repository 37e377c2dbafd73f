"""Agents that learn what things afford, and where they are, from their own interactions."""

from typing import TYPE_CHECKING

from pri_agent.body import Body, Need, Primary
from pri_agent.errors import InputError

if TYPE_CHECKING:
    from pri_agent.agent import Agent

__all__ = ["Agent", "Body", "InputError", "Need", "Primary"]


def __getattr__(name: str) -> object:
    """Import the learner only when it is asked for, since NumPy and Numba are slow to load."""
    if name != "Agent":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pri_agent.agent import Agent

    return Agent
