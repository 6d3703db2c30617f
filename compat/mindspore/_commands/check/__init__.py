"""`msjax check`: what a project uses of MindSpore, found without running it."""
