"""Reading jaxprs, where JAX's versions differ."""

from typing import Any


def scan_counts(params: dict[str, Any]) -> tuple[int, int]:
    """How many of a scan's operands are constant, and how many carried. JAX 0.10 has counts, and later ones trees."""
    if "num_carry" in params:
        return params["num_consts"], params["num_carry"]
    fixed, carried, _ = map(len, params["ft_in"].unpack())
    return fixed, carried
