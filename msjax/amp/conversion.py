"""Converting a JAX function, and its parameters, to mixed precision by lists of operators."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import jax
import numpy as np

from msjax.amp.policy import FLOAT32, CastPolicy, Condition, make_policy
from msjax.jaxprs import scan_counts

_LAYOUT_OPS = ("broadcast_in_dim", "reshape", "rev", "slice", "squeeze", "transpose")


def run_with_policy(fn: Callable[..., Any], policy: CastPolicy, args: Any, kwargs: Any, *, widen: bool = False) -> Any:
    """Call `fn` under a policy. With `widen`, low inputs are traced as the float32 that `fn` expects."""
    from msjax.amp.interpreter import Interpreter  # jax.extend is slow to import

    tree: Any
    leaves, tree = jax.tree.flatten((args, kwargs))
    arrays = {index: leaf for index, leaf in enumerate(leaves) if isinstance(leaf, (jax.Array, np.ndarray))}

    def on_arrays(*given: Any) -> Any:
        replaced = dict(zip(arrays, given))
        positional, named = tree.unflatten([replaced.get(index, leaf) for index, leaf in enumerate(leaves)])
        return fn(*positional, **named)

    values = [jax.numpy.asarray(x) for x in arrays.values()]
    examples = [
        jax.ShapeDtypeStruct(x.shape, FLOAT32) if widen and x.dtype == policy.target_dtype else x for x in values
    ]
    program, shapes = jax.make_jaxpr(on_arrays, return_shape=True)(*examples)
    return jax.tree.unflatten(jax.tree.structure(shapes), Interpreter(policy).run(program, values))


@functools.singledispatch
def with_policy(fn: Any, policy: CastPolicy) -> Any:
    """`fn` under a policy. Other kinds of callable, such as the facade's cells, register their own way."""

    @functools.wraps(fn, updated=())
    def converted(*args: Any, **kwargs: Any) -> Any:
        return run_with_policy(fn, policy, args, kwargs)

    return converted


def convert(
    fn: Callable[..., Any], target_dtype: Any = "float16", target_dtype_ops: Iterable[str] | None = None,
    fp32_ops: Iterable[str] | None = None, conditional_fp32_ops: Iterable[Condition] | None = None,
    excluded_names: Iterable[str] | None = None,
) -> Callable[..., Any]:  # fmt: skip
    """A version of `fn` whose listed operators run in `target_dtype` (float16 or bfloat16) or in float32.

    Operators go by JAX primitive name, and a given list replaces its default (see `list_target_dtype_ops` and its
    siblings). `excluded_names` are `jax.named_scope`s, or jitted functions, within which nothing is cast. Results are
    not cast back, but loop carries and the results of branches keep their dtype. The function can be differentiated,
    and should be jitted: it traces `fn` at every call.
    """
    return with_policy(fn, make_policy(target_dtype, target_dtype_ops, fp32_ops, conditional_fp32_ops, excluded_names))


def _only_cast_to(dtype: np.dtype, jaxpr: Any, variable: Any) -> bool:
    """Whether `variable` is used, and every use, past changes of layout, casts it to `dtype`."""

    def casts(eqn: Any) -> bool:
        if eqn.primitive.name == "convert_element_type":
            return eqn.params["new_dtype"] == dtype
        if eqn.primitive.name == "scan":
            body, (fixed, carried) = eqn.params["jaxpr"].jaxpr, scan_counts(eqn.params)
            positions = [index for index, outer in enumerate(eqn.invars) if outer is variable]
            return all(
                not fixed <= i < fixed + carried and _only_cast_to(dtype, body, body.invars[i]) for i in positions
            )
        return eqn.primitive.name in _LAYOUT_OPS and _only_cast_to(dtype, jaxpr, eqn.outvars[0])

    uses = [eqn for eqn in jaxpr.eqns if any(operand is variable for operand in eqn.invars)]
    return bool(uses) and all(map(casts, uses)) and not any(result is variable for result in jaxpr.outvars)


def convert_model(
    fn: Callable[..., Any], params: Any, *example_inputs: Any, target_dtype: Any = "float16", **lists: Any
) -> tuple[Callable[..., Any], Any]:
    """`convert` for `fn(params, *inputs)`, with new parameters: low wherever every use would cast them down anyway."""
    converted = convert(fn, target_dtype, **lists)
    low = make_policy(target_dtype, None, None, None, None).target_dtype
    tree: Any
    leaves, tree = jax.tree.flatten(params)
    dtypes = [jax.numpy.result_type(leaf) for leaf in leaves]
    jaxpr = jax.make_jaxpr(lambda *given: converted(tree.unflatten(given), *example_inputs))(*leaves).jaxpr
    stored = [leaf.astype(low) if _only_cast_to(low, jaxpr, var) else leaf for leaf, var in zip(leaves, jaxpr.invars)]

    def model(params: Any, *inputs: Any, **kwargs: Any) -> Any:
        # Up and down again loses nothing, and XLA removes the pair.
        restored = [jax.numpy.asarray(leaf, dtype) for leaf, dtype in zip(tree.flatten_up_to(params), dtypes)]
        return converted(tree.unflatten(restored), *inputs, **kwargs)

    return model, tree.unflatten(stored)
