"""Mechanism M2: learned movements, spatial memory and distant affordances."""
