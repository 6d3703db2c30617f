"""Joining processes, collectives between them, and shardings over one process's devices, all on JAX's own runtime."""
