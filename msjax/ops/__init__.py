"""Kernels with MindSpore's semantics: pure functions on JAX arrays, a module per family."""
