"""Formulas of probability distributions and of invertible maps."""
