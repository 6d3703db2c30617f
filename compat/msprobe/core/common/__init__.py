"""Exceptions and logging."""
