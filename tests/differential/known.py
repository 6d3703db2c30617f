"""Where we differ from MindSpore 2.10 on purpose, or by a limit of XLA: call, samples, and why."""

DIFFERENCES = {}
