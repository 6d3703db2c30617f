"""The half of `msjax parity` that runs with the user's script.

It also runs under real MindSpore's interpreter, so it needs only Python 3.7, NumPy and MindSpore's public names.
"""
