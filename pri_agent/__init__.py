"""Agents that learn what things afford, and where they are, from their own interactions."""

from pri_agent.body import Body, Primary

__all__ = ["Body", "Primary"]
