"""MindSpore's Python interface, on JAX."""
