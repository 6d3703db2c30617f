"""Tables of `ours = reference` lines, run over named inputs.

On the left the inputs are Tensors, and on the right NumPy arrays. A whole table is recorded before any of it is read,
so that it compiles as a few programs.
"""

import functools

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.spatial
import scipy.special

import mindspore as ms
import mindspore.numpy
import mindspore.scipy
from mindspore import mint, ops


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


INPUTS = {
    "x": normal(3, 4),
    "y": normal(3, 4, seed=1),
    "u": normal(3),
    "v": normal(4),
    "cube": normal(2, 3, 4),
    "image": normal(4, 4, 2, 2),
    "square": normal(3, 3),
    "spd": normal(3, 3) @ normal(3, 3).T + np.eye(3, dtype="f4"),
    "p": np.float32([0.1, 0.35, 0.8]),
    "q": np.float32([2.53, 1.25, 4.1]),
    "z": normal(3) + 1j * normal(3, seed=1),
    "holes": np.float32([[1, np.nan, 3], [np.inf, -np.inf, 0]]),
    "mask": normal(3, 4) > 0,
    "i": np.int32([7, -7, 12]),
    "j": np.int32([2, 3, 8]),
    "rows": np.int32([2, 0, 2]),
    "order": np.int32([2, 0, 1]),
    "places": np.int64([[0, 1, 2, 0], [2, 1, 0, 0], [1, 1, 1, 2]]),
    "points": np.int32([[0, 1], [2, 3], [0, 1]]),
}


def at(function, array, index, updates):
    """A copy of `array` after the ufunc's `at`; None assigns."""
    array = array.copy()
    if function is None:
        array[index] = updates
    else:
        function.at(array, index, updates)
    return array


OURS = {"ms": ms, "ops": ops, "mint": mint, "mnp": ms.numpy, "scipy": ms.scipy, "T": ms.Tensor, "np": np}
REFERENCE = {"np": np, "scipy": scipy, "special": scipy.special, "la": np.linalg, "at": at}


def assert_matches(ours, expected):
    """Values and shapes agree; where the reference is a float32 or bool array, dtypes do too."""
    if isinstance(ours, (tuple, list)):
        assert len(ours) == len(expected)
        for part, expected_part in zip(ours, expected):
            assert_matches(part, expected_part)
    elif isinstance(ours, ms.Tensor):
        array = ours.asnumpy()
        assert array.shape == np.shape(expected)
        assert getattr(expected, "dtype", None) not in (np.float32, np.bool_) or array.dtype == expected.dtype
        np.testing.assert_allclose(array, expected, rtol=2e-4, atol=2e-5)
    else:
        assert ours == expected


def each(template, names):
    """A line for each name; `ours:theirs` fills `{0}` and `{1}` differently."""
    return "\n".join(template.format(*(name.split(":") * 2)) for name in names.split())


def table_test(*tables):
    """A test with one case for each left side; `;` separates several that share a reference."""
    lines = [line.strip().split(" = ") for table in tables for line in table.splitlines() if line.strip()]
    cases = {call.strip(): reference for calls, reference in lines for call in calls.split(";")}

    @functools.cache
    def recorded():
        results = {}
        for call in cases:
            try:
                results[call] = eval(call, {**OURS, **{name: ms.Tensor(array) for name, array in INPUTS.items()}})
            except Exception as error:
                results[call] = error
        return results

    @pytest.mark.parametrize("call", cases)
    def test(call):
        if isinstance(ours := recorded()[call], Exception):
            raise ours
        with np.errstate(all="ignore"):
            assert_matches(ours, eval(cases[call], {**REFERENCE, **INPUTS}))

    return test
