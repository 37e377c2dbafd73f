"""Simulated worlds and bodies. The learner never imports this package."""
