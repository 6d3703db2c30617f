"""msprobe's dumps for JAX functions and Flax NNX modules, under `jit`, `grad` and `scan`."""

from __future__ import annotations

import contextlib
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax.probe.config import load_config
from msjax.probe.dump import Observed, Stack, StepDump, describe, spread, user_stack
from msjax.probe.names import forward_name, with_direction
from msjax.probe.statistics import summarize

# Part of every jit's cache key, so that a step that is not dumped runs a program with nothing added.
_tracing_for = jax.make_user_context(None)
_NAME = "_probe_name"
_JAX_FOLDER = Path(jax.__file__).parent
_LIBRARIES = tuple(f"{path}{os.sep}" for path in (_JAX_FOLDER, _JAX_FOLDER.with_name("flax"), Path(__file__).parent))
jax.tree_util.register_dataclass(Observed, data_fields=["summary", "contents"], meta_fields=["dtype", "shape"])


class Probe:
    """Dumps the calls of watched functions and modules. `settings` replace top-level keys of the config file."""

    def __init__(self, config_path: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self.config = load_config(config_path, **settings)
        self.current_step = self._overflows = 0
        self._module_classes: set[type] = set()
        self._dump: StepDump
        self._tracing: list[str] = []
        self._in_backward: dict[str | None, str] = {}
        self._undifferentiated: dict[str, list[str]] = defaultdict(list)

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """Count the block as one step, and dump it if the config selects it."""
        config, rank = self.config, jax.process_index() if jax.process_count() > 1 else None
        step, self.current_step = self.current_step, self.current_step + 1
        self._dump = StepDump(config, step, rank, self._overflows)
        if not config.selects(step, rank) or self._dump.found_all_overflows:
            yield
            return
        self._undifferentiated.clear()
        with _tracing_for(self), self._modules_wrapped():
            yield
        jax.effects_barrier()
        self._dump.write()
        self._overflows = self._dump.overflows

    def watch(self, function: Callable[..., Any], name: str | None = None) -> Callable[..., Any]:
        """`function`, recorded at levels L1 and mix as `Functional.{name}`."""
        stem = f"Functional.{name or function.__name__}"

        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            if _tracing_for.value is not self or self.config.level not in ("L1", "mix"):
                return function(*args, **kwargs)
            return self._call(stem, lambda args, _: function(*args, **kwargs), args, kwargs, None)

        return watched

    def watch_module(self, model: Any) -> None:
        """Record each NNX module below `model`, at levels L0 and mix, as `Cell.{path}.{Class}`."""
        from flax import nnx

        for path, module in nnx.iter_graph(model):
            if path and isinstance(module, nnx.Module) and callable(module):
                # An attribute, because NNX's transforms rebuild the objects.
                setattr(module, _NAME, ".".join(["Cell", *map(str, path), type(module).__name__]))
                self._module_classes.add(type(module))

    def save(self, value: Any, name: str) -> Any:
        """Record a nest of arrays at level debug. Use the result in its place to record its gradient too."""
        if _tracing_for.value is not self or self.config.level != "debug":
            return value

        def send(stem: str, nest: Any) -> None:
            self._send(lambda found: self._dump.add(f"{stem}.{self._dump.count(stem)}.debug", found), stem, nest)

        send(name, value)
        return _on_gradient(value, functools.partial(send, f"{name}_grad"))

    @contextlib.contextmanager
    def _modules_wrapped(self) -> Iterator[None]:
        classes: Any = self._module_classes if self.config.level in ("L0", "mix") else ()
        originals = [(cls, cls.__call__, "__call__" in vars(cls)) for cls in classes]
        for cls, call, _ in originals:
            cls.__call__ = functools.partialmethod(_call_module, self, cls, call)
        try:
            yield
        finally:
            for cls, call, is_own in originals:
                if is_own:
                    cls.__call__ = call
                else:
                    del cls.__call__

    def _call(self, stem: str, compute: Callable[[Any, Any], Any], args: Any, kwargs: Any, parameters: Any) -> Any:
        """Trace `compute(args, parameters)`. Calls are numbered as they run, since one trace may run many times."""
        parent = next((outer for outer in reversed(self._tracing) if outer.startswith("Cell.")), None)
        begun: list[Any] = []

        def at_outputs(gradients: Any) -> None:
            self._send(functools.partial(self._begin_backward, stem, parent, begun), stem, spread(gradients))

        def at_inputs(gradients: Any) -> None:
            self._send(functools.partial(self._end_backward, begun), stem, gradients)

        self._tracing.append(stem)
        try:
            result = _on_gradient(compute(*_on_gradient((args, parameters), at_inputs)), at_outputs)
        finally:
            self._tracing.pop()
        fields = {"input_args": args, "input_kwargs": kwargs, "output": spread(result)}
        fields |= {} if parameters is None else {"parameters": parameters}
        self._send(functools.partial(self._forward, stem, parent, user_stack(_LIBRARIES)), stem, fields)
        return result

    def _send(self, receive: Callable[[Any], None], stem: str, nest: Any) -> None:
        """Summarize `nest` on the device, and hand the description to `receive` when the program runs."""
        keep = self._dump.needs_contents(stem) or bool(self.config.tensor_names)

        def observe(x: Any) -> Observed | None:
            if not isinstance(x, (jax.Array, np.ndarray)) or not _is_numeric(x):
                return None
            x = jax.lax.stop_gradient(x)
            return Observed(np.dtype(x.dtype), x.shape, summarize(x) if x.size else None, x if keep else None)

        leaves, tree = jax.tree.flatten(describe(nest, observe))

        def arrived(arrays: list[Any]) -> None:
            copies = (None if array is None else np.array(array) for array in arrays)
            receive(jax.tree.unflatten(tree, [leaf if copy is None else copy for leaf, copy in zip(constants, copies)]))

        constants = [None if isinstance(leaf, jax.Array) else leaf for leaf in leaves]
        jax.debug.callback(arrived, [leaf if isinstance(leaf, jax.Array) else None for leaf in leaves], ordered=True)

    def _forward(self, stem: str, parent: str | None, stack: Stack, fields: dict[str, Any]) -> None:
        name = self._dump.next_name(stem)
        self._undifferentiated[stem].append(name)
        if self._dump.begin(name):
            self._dump.add(name, self._dump.wanted(fields), stack)
        self._dump.end(name, parent and forward_name(parent, self._dump.counts[parent]))

    def _begin_backward(self, stem: str, parent: str | None, begun: list[Any], gradients: list[Any]) -> None:
        calls = self._undifferentiated[stem]  # the backward pass takes them last to first
        name = with_direction(calls.pop() if calls else self._dump.next_name(stem), "backward")
        self._in_backward[stem] = name
        fields = {"input": gradients, "output": []} if self._dump.begin(name) else None
        if fields:  # added now, as JAX leaves out the end of a call whose inputs need no gradient
            self._dump.add(name, self._dump.wanted(fields))
        self._dump.end(name, self._in_backward.get(parent))
        begun.append((name, fields))

    def _end_backward(self, begun: list[Any], gradients: list[Any]) -> None:
        if not begun:
            return
        (name, fields), (of_inputs, of_parameters) = begun.pop(), gradients
        weights = with_direction(name, "parameters_grad")
        if of_parameters and self._dump.begin(weights):
            self._dump.add(weights, {key: [gradient] for key, gradient in of_parameters.items()})
        if fields:
            self._dump.add(name, self._dump.wanted({**fields, "output": of_inputs}))


def _call_module(module: Any, probe: Probe, cls: type, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    from flax import nnx

    attributes = vars(module)
    if type(module) is not cls or _NAME not in attributes or _tracing_for.value is not probe:
        return call(module, *args, **kwargs)
    own = {key: variable for key, variable in attributes.items() if isinstance(variable, nnx.Param)}

    def compute(args: Any, values: dict[str, Any]) -> Any:
        attributes.update({key: own[key].replace(value) for key, value in values.items()})
        try:
            return call(module, *args, **kwargs)
        finally:
            attributes.update(own)

    values = {key: value for key, variable in own.items() if (value := variable.get_value()) is not None}
    return probe._call(attributes[_NAME], compute, args, kwargs, values)


def _is_numeric(x: Any) -> bool:
    return jnp.issubdtype(x.dtype, jnp.number) or x.dtype == bool


def _on_gradient(nest: Any, visit: Callable[[Any], None]) -> Any:
    """`nest`; the backward pass shows `visit` its gradients, with None for the leaves that have none."""
    leaves, tree = jax.tree.flatten(nest, is_leaf=lambda x: not isinstance(x, (tuple, list, dict)))
    floats = [x if isinstance(x, jax.Array) and jnp.issubdtype(x.dtype, jnp.inexact) else None for x in leaves]

    def backward(_: None, gradients: Any) -> tuple[Any]:
        visit(jax.tree.unflatten(tree, gradients))
        return (gradients,)

    identity = jax.custom_vjp(lambda arrays: arrays)
    identity.defvjp(lambda arrays: (arrays, None), backward)
    return jax.tree.unflatten(tree, [leaf if x is None else x for leaf, x in zip(leaves, identity(floats))])
