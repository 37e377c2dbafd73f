"""Mechanism M1: what affords each interaction."""
