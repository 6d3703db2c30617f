"""Precision debugging in msprobe's formats: `native` dumps JAX code, and `comparison` lines up two dumps."""
