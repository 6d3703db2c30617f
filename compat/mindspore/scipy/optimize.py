"""Minimisation and assignment. SciPy searches on the host, and the objective runs on the device."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.optimize

from mindspore import _ops
from mindspore._checks import check_choice
from mindspore._ops.base import Tensor, as_tensor, read

__all__ = ["minimize", "line_search", "linear_sum_assignment"]

_SCIPY_METHODS = {"bfgs": "BFGS", "lbfgs": "L-BFGS-B", "lagrange": "SLSQP"}
_NO_STEP, _OUT_OF_ITERATIONS = 1, 3  # the status of a line search


class OptimizeResults(NamedTuple):
    """What `minimize` found, and how many evaluations and iterations that took."""

    x: Tensor
    success: bool
    status: int
    fun: float
    jac: Tensor
    hess_inv: Tensor | None
    nfev: int
    njev: int
    nit: int


class LineSearchResults(NamedTuple):
    """The step `a_k` that `line_search` found, with the value `f_k` and gradient `g_k` there."""

    failed: bool
    nit: int
    nfev: int
    ngev: int
    k: int
    a_k: float
    f_k: float
    g_k: Tensor
    status: int


def _host(x: Any) -> np.ndarray:
    return read(as_tensor(x)).astype(np.float64)


def _on_vectors(function: Callable[..., Any], like: Tensor, args: tuple = ()) -> Callable[[np.ndarray], Any]:
    return lambda point: _host(function(as_tensor(point.reshape(like.shape), like.dtype), *args)).ravel()


def _value_and_slope(
    function: Callable[..., Any], jac: Callable[..., Any] | None, like: Tensor, args: tuple = ()
) -> tuple[Callable, Callable]:
    value = _on_vectors(function, like, args)
    return lambda point: value(point).item(), _on_vectors(jac or _ops.grad(function), like, args)


def minimize(
    func: Callable[..., Any],
    x0: Tensor,
    args: tuple = (),
    method: str | None = None,
    jac: Callable[..., Any] | None = None,
    hess: None = None,
    hessp: None = None,
    bounds: Any = None,
    constraints: Any = (),
    tol: float | None = None,
    callback: Callable[..., Any] | None = None,
    options: dict | None = None,
) -> OptimizeResults:
    """Minimise `func(x, *args)` by "BFGS" or "LBFGS", or by "Lagrange" subject to `constraint(x) <= 0`."""
    if hess is not None or hessp is not None:
        raise ValueError("For 'minimize', no method uses 'hess' or 'hessp', so they must be None.")
    name = _SCIPY_METHODS[check_choice("minimize", "method", (method or "bfgs").lower(), _SCIPY_METHODS)]
    renamed = {"history_size": "maxcor", "line_search_maxiter": "maxls", "steps": "maxiter"}
    value, slope = _value_and_slope(func, jac, x0, args)
    limits = [_value_and_slope(constraint, None, x0) for constraint in constraints]
    found = scipy.optimize.minimize(
        value,
        _host(x0).ravel(),
        method=name,
        jac=slope,
        bounds=bounds,
        tol=tol,
        constraints=[scipy.optimize.NonlinearConstraint(limit, -np.inf, 0, gradient) for limit, gradient in limits],
        callback=callback and (lambda point: callback(as_tensor(point.reshape(x0.shape), x0.dtype))),
        options={renamed.get(key, key): option for key, option in (options or {}).items() if option is not None},
    )
    x, gradient = (as_tensor(vector.reshape(x0.shape), x0.dtype) for vector in (found.x, found.jac))
    hess_inv = as_tensor(found.hess_inv, x0.dtype) if name == "BFGS" else None
    return OptimizeResults(
        x,
        bool(found.success),
        int(found.status),
        float(found.fun),
        gradient,
        hess_inv,
        found.nfev,
        found.njev,
        found.nit,
    )


def line_search(
    f: Callable[..., Any],
    xk: Tensor,
    pk: Tensor,
    jac: Callable[..., Any] | None = None,
    gfk: Tensor | None = None,
    old_fval: Any = None,
    old_old_fval: Any = None,
    c1: float = 1e-4,
    c2: float = 0.9,
    maxiter: int = 20,
) -> LineSearchResults:
    """A step from `xk` along `pk` that meets the strong Wolfe conditions."""
    value, slope = _value_and_slope(f, jac, xk)
    start, direction = _host(xk).ravel(), _host(pk).ravel()
    known = [
        None if gfk is None else _host(gfk).ravel(),
        *(None if old is None else float(old) for old in (old_fval, old_old_fval)),
    ]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the result says that it failed
        step, values, slopes, _, _, final_slope = scipy.optimize.line_search(
            value, slope, start, direction, *known, c1=c1, c2=c2, maxiter=maxiter
        )
    status = _NO_STEP if step is None else _OUT_OF_ITERATIONS if final_slope is None else 0
    # A failed search reports the value and gradient at `xk`, beside MindSpore's step for that failure.
    end = start if status else start + step * direction
    step = {_NO_STEP: 1.0, _OUT_OF_ITERATIONS: 0.0}.get(status, step)
    gradient = as_tensor(slope(end).reshape(xk.shape), xk.dtype)
    return LineSearchResults(bool(status), values - 1, values, slopes, values, step, value(end), gradient, status)


def linear_sum_assignment(
    cost_matrix: Tensor, maximize: bool, dimension_limit: Tensor | int | None = None
) -> tuple[Tensor, Tensor]:
    """The rows and columns of the best matching within the first `dimension_limit` columns, padded with -1."""
    costs = _host(cost_matrix)
    rows, columns = scipy.optimize.linear_sum_assignment(
        costs[:, : None if dimension_limit is None else int(dimension_limit)], maximize
    )
    padded = np.pad(np.stack([rows, columns]), [(0, 0), (0, min(costs.shape) - len(rows))], constant_values=-1)
    return as_tensor(padded[0]), as_tensor(padded[1])
