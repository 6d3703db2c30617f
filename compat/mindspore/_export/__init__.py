"""Cells to files and back: recording for `msjax.export`, and running a loaded MindIR graph."""
