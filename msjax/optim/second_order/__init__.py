"""THOR: gradients preconditioned by Kronecker factors of the Fisher matrix (Chen et al., AAAI 2021)."""
