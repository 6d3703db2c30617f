"""The pipeline: nodes that pass chunks of rows along, their workers, and the iterators that drive them."""
