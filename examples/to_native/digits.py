"""The data of all three stages: the UCI handwritten digits (Alpaydin and Kaynak) that come with scikit-learn."""

import numpy as np
from sklearn.datasets import load_digits


def batches(size=64):
    digits = load_digits()
    images, labels = (digits.images[:, None] / 16).astype(np.float32), digits.target.astype(np.int32)
    for start in range(0, len(labels) - size + 1, size):
        yield images[start : start + size], labels[start : start + size]
