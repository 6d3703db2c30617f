"""The `msjax` commands that need the facade. Each runs with `python -m`."""
