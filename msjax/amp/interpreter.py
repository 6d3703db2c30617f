"""Running a traced function again, with casts before the operators that a policy names."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import ClosedJaxpr, Literal, jaxpr_as_fun

from msjax.amp.policy import ANY_FLOAT_OPS, FLOAT32, CastPolicy
from msjax.jaxprs import scan_counts

Values = Sequence[Any]


def is_float(x: Any) -> bool:
    return hasattr(x, "dtype") and jnp.issubdtype(x.dtype, jnp.floating)


def _cast(x: Any, dtype: Any) -> Any:
    return lax.convert_element_type(x, dtype) if is_float(x) and x.dtype != dtype else x


def _as_traced(values: Values, variables: Sequence[Any]) -> list[Any]:
    """The values in the dtypes with which the function was traced."""
    return [_cast(x, variable.aval.dtype) if is_float(x) else x for x, variable in zip(values, variables, strict=True)]


def _fits(literal: Any, dtype: Any) -> bool:
    size, limits = np.abs(np.asarray(literal, np.float64)), jnp.finfo(dtype)
    return bool(np.all((size == 0) | ~np.isfinite(size) | ((size >= float(limits.tiny)) & (size <= float(limits.max)))))


def _widest(eqn: Any, values: Values) -> Any:
    """The common dtype of the float inputs. A constant counts only if the others' dtype cannot hold it."""
    floats = [(isinstance(variable, Literal), x) for variable, x in zip(eqn.invars, values) if is_float(x)]
    dtype = functools.reduce(
        jnp.promote_types, [x.dtype for literal, x in floats if not literal] or [floats[0][1].dtype]
    )
    return functools.reduce(
        jnp.promote_types, [x.dtype for literal, x in floats if literal and not _fits(x, dtype)], dtype
    )


@jax.custom_jvp
def _with_gradient_of(value: Any, reference: Any) -> Any:
    return value


@_with_gradient_of.defjvp
def _reference_tangent(primals: Values, tangents: Values) -> tuple[Any, Any]:
    return _with_gradient_of(*primals), tangents[1].astype(primals[0].dtype)


class Interpreter:
    """Evaluates jaxprs under a policy. Within an excluded name, no operator is cast down or up by a list."""

    def __init__(self, policy: CastPolicy, excluded: bool = False) -> None:
        self.policy, self.excluded = policy, excluded

    def run(self, program: Any, arguments: Values) -> list[Any]:
        jaxpr: Any
        jaxpr, constants = (program.jaxpr, program.consts) if isinstance(program, ClosedJaxpr) else (program, ())
        known = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*constants, *arguments], strict=True))

        def look_up(variable: Any) -> Any:
            return np.asarray(variable.val, variable.aval.dtype) if type(variable) is Literal else known[variable]  # type: ignore[attr-defined]

        for eqn in jaxpr.eqns:
            names = {*str(eqn.source_info.name_stack).split("/"), eqn.params.get("name")}
            scope = self if names.isdisjoint(self.policy.excluded_names) else Interpreter(self.policy, True)
            known.update(zip(eqn.outvars, scope._equation(jaxpr, eqn, [look_up(variable) for variable in eqn.invars])))
        return [look_up(variable) for variable in jaxpr.outvars]

    def _run_typed(self, program: Any, arguments: Values) -> list[Any]:
        """`run`, with results of the traced dtypes, as branches and loop carries must have."""
        return _as_traced(self.run(program, arguments), program.jaxpr.outvars)

    def _equation(self, jaxpr: Any, eqn: Any, values: Values) -> Values:
        op, params = eqn.primitive.name, eqn.params
        dtype = None if self.excluded else self.policy.dtype_for(op, params)
        original = functools.partial(_unconverted, jaxpr, eqn)
        if op in _NESTING:
            return _NESTING[op](self, params, values, original) if dtype is None else original(values)
        if op == "convert_element_type":
            # JAX also writes this to drop a weak type, which must not undo a cast.
            same = is_float(values[0]) and eqn.invars[0].aval.dtype == params["new_dtype"]
            return values if same else [lax.convert_element_type(values[0], params["new_dtype"])]
        listed = op in ANY_FLOAT_OPS or op in self.policy.target_dtype_ops or dtype is not None
        if (
            not listed
            or not any(map(is_float, values))
            or any(isinstance(p, (ClosedJaxpr, type(jaxpr))) for p in params.values())
        ):
            return original(values)
        widest = _widest(eqn, values)
        dtype = widest if dtype is None else jnp.promote_types(dtype, widest) if dtype == FLOAT32 else dtype
        # jnp.matmul writes its inputs' dtype here; a wider one is the author's own choice.
        if "preferred_element_type" in params and params["preferred_element_type"] == eqn.invars[0].aval.dtype:
            params = {**params, "preferred_element_type": np.dtype(dtype)}
        results = eqn.primitive.bind(*(_cast(x, dtype) for x in values), **params)
        return results if eqn.primitive.multiple_results else [results]

    def _call(self, params: Any, values: Values, original: Any) -> Values:
        return self.run(params["jaxpr"] if "jaxpr" in params else params["call_jaxpr"], values)

    def _custom_gradient(self, params: Any, values: Values, original: Any) -> Values:
        """The converted function's results, with the derivative that its author gave."""
        results = self.run(params["call_jaxpr"], [lax.stop_gradient(x) if is_float(x) else x for x in values])
        return [_with_gradient_of(x, same) if is_float(x) else x for x, same in zip(results, original(values))]

    def _checkpoint(self, params: Any, values: Values, original: Any) -> Values:
        body = functools.partial(self.run, params["jaxpr"])
        return jax.checkpoint(body, prevent_cse=bool(np.any(params["prevent_cse"])), policy=params["policy"])(values)

    def _cond(self, params: Any, values: Values, original: Any) -> Values:
        return lax.switch(
            values[0], [functools.partial(self._run_typed, one) for one in params["branches"]], values[1:]
        )

    def _while(self, params: Any, values: Values, original: Any) -> Values:
        first, second = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
        return lax.while_loop(
            lambda carry: self.run(params["cond_jaxpr"], [*values[:first], *carry])[0],
            lambda carry: self._run_typed(params["body_jaxpr"], [*values[first:second], *carry]),
            _as_traced(values[second:], params["body_jaxpr"].jaxpr.outvars),
        )

    def _scan(self, params: Any, values: Values, original: Any) -> Values:
        body, (fixed, carried) = params["jaxpr"], scan_counts(params)
        carry_types = body.jaxpr.outvars[:carried]

        def step(carry: Any, row: Any) -> tuple[Any, Any]:
            results = self.run(body, [*values[:fixed], *carry, *row])
            return _as_traced(results[:carried], carry_types), results[carried:]

        carry, rows = lax.scan(
            step, _as_traced(values[fixed : fixed + carried], carry_types), list(values[fixed + carried :]),
            length=params["length"], reverse=params["reverse"], unroll=params["unroll"],
        )  # fmt: skip
        return [*carry, *rows]


def _unconverted(jaxpr: Any, eqn: Any, values: Values) -> Values:
    """One equation exactly as it was traced."""
    pairs = zip(eqn.invars, _as_traced(values, eqn.invars))
    inputs = {variable: x for variable, x in pairs if not isinstance(variable, Literal)}
    alone = jaxpr.replace(constvars=[], invars=list(inputs), outvars=eqn.outvars, eqns=[eqn], effects=eqn.effects)
    return jaxpr_as_fun(ClosedJaxpr(alone, ()))(*inputs.values())


_NESTING: dict[str, Callable[..., Values]] = {
    "jit": Interpreter._call,
    "closed_call": Interpreter._call,
    "custom_jvp_call": Interpreter._custom_gradient,
    "custom_vjp_call": Interpreter._custom_gradient,
    "remat2": Interpreter._checkpoint,
    "cond": Interpreter._cond,
    "while": Interpreter._while,
    "scan": Interpreter._scan,
}
