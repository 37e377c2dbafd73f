"""Mechanism M3: curiosity and exploitation."""
