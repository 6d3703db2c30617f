"""Cell: the base class of networks, layers, losses and optimizers."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Callable
from typing import Any, Self

from mindspore import _dtype as mstype
from mindspore import _precision
from mindspore._api import is_1x
from mindspore._checks import check_bool
from mindspore._engine import finish_setup, local, run_outermost
from mindspore._ops.custom_gradients import call_with_bprop, recompute, watch_gradients
from mindspore._ops.gradients import keep_forward
from mindspore._ops.nests import map_tensors
from mindspore._ops.sharding import sharding_steps
from mindspore.common.hooks import HookHandle, check_hook
from mindspore.nn.cell_tree import CellTree

# Setting one of these takes a cell off the short path through `__call__`.
_SPECIAL = frozenset(("_caster", "_recomputed", "bprop", "requires_grad"))
_PRECISION_FLAGS = {"fp16": mstype.float16, "bf16": mstype.bfloat16, "fp32": mstype.float32}


class Cell(CellTree):
    """A subclass builds its children and parameters in `__init__`, and computes in `construct`."""

    training = requires_grad = bprop_debug = False
    phase = "train"
    pipeline_stage = pipeline_segment = None
    _caster: Callable[..., Any] | None = None
    _declared_inputs: Any = None
    _hooked = _recomputed = _named = False
    _plain = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls._plain = not hasattr(cls, "bprop")

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None) -> None:
        super().__init__(auto_prefix)
        self.add_flags(**(flags or {}))

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in _SPECIAL and value:
            vars(self)["_plain"] = False

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """The computation."""
        raise AttributeError(f"{type(self).__name__} does not define construct().")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not local.state.inside:
            if not self._named:
                self.check_names_and_refresh_name()
                self._named = True
                finish_setup(args)
            return run_outermost(self, self.construct if self._plain else self._call_specially, args, kwargs)
        if self._plain:
            return self.construct(*args, **kwargs)
        return self._call_specially(*args, **kwargs)

    def _call_specially(self, *args: Any, **kwargs: Any) -> Any:
        state = local.state
        if self.requires_grad and not (state.tapes or state.captures or kwargs):
            return keep_forward(self, self._call_specially, args)
        if not self._hooked:
            return self._compute(args, kwargs)
        for hook, with_kwargs in self._hooks("forward_pre"):
            changed = hook(self, args, kwargs) if with_kwargs else hook(self, args)
            if changed is not None:
                args, kwargs = (
                    changed if with_kwargs else (changed if isinstance(changed, tuple) else (changed,), kwargs)
                )
        watched = state.tapes and (self._hooks("backward") or self._hooks("backward_pre"))
        output = self._call_watched(args, kwargs) if watched else self._compute(args, kwargs)
        for hook, with_kwargs in self._hooks("forward"):
            changed = hook(self, args, kwargs, output) if with_kwargs else hook(self, args, output)
            output = output if changed is None else changed
        return output

    def _compute(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        state = local.state
        construct = functools.partial(recompute, self.construct) if self._recomputed else self.construct
        if self._caster is not None:
            construct = functools.partial(_call_cast, self._caster, construct)
        if hasattr(self, "bprop") and (state.tapes or state.captures):
            return call_with_bprop(construct, self.bprop, args, kwargs, self.trainable_params())
        return construct(*args, **kwargs)

    def _call_watched(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Run with the backward hooks attached to the inputs, and the backward pre-hooks to the outputs."""
        of_outputs: Any = None

        def chained(moment: str, gradients: Any, *extra: Any) -> Any:
            for hook in self._hooks(moment):
                changed = hook(self, gradients, *extra)
                gradients = gradients if changed is None else changed
            return gradients

        def at_outputs(gradients: Any) -> Any:
            nonlocal of_outputs
            of_outputs = chained("backward_pre", gradients)
            return of_outputs

        for tape in local.state.tapes:  # the hooks are due even if no gradient is wanted for the inputs
            args = map_tensors(lambda x, tape=tape: x if x._node in tape.tracked else tape.watch_argument(x), args)  # type: ignore[misc]
        args = watch_gradients(args, lambda gradients: chained("backward", gradients, of_outputs))
        return watch_gradients(self._compute(args, kwargs), at_outputs)

    def _add_call_hook(self, moment: str, hook: Any) -> HookHandle:
        vars(self).update(_plain=False, _hooked=True)
        return self._add_hook(moment, hook)

    def register_forward_pre_hook(self, hook_fn: Callable[..., Any], with_kwargs: bool = False) -> HookHandle:
        """Call `hook_fn(cell, inputs)` before `construct`; what it returns replaces the inputs."""
        return self._add_call_hook("forward_pre", (check_hook("register_forward_pre_hook", hook_fn), with_kwargs))

    def register_forward_hook(self, hook_fn: Callable[..., Any], with_kwargs: bool = False) -> HookHandle:
        """Call `hook_fn(cell, inputs, output)` after `construct`; what it returns replaces the output."""
        return self._add_call_hook("forward", (check_hook("register_forward_hook", hook_fn), with_kwargs))

    def register_backward_pre_hook(self, hook_fn: Callable[..., Any]) -> HookHandle:
        """Call `hook_fn(cell, grad_output)`; what it returns replaces the gradients of the outputs."""
        return self._add_call_hook("backward_pre", check_hook("register_backward_pre_hook", hook_fn))

    def register_backward_hook(self, hook_fn: Callable[..., Any]) -> HookHandle:
        """Call `hook_fn(cell, grad_input, grad_output)`; what it returns replaces the gradients of the inputs."""
        return self._add_call_hook("backward", check_hook("register_backward_hook", hook_fn))

    @property
    def cls_name(self) -> str:
        return type(self).__name__

    def extend_repr(self) -> str:
        """The cell's settings, for its printed form."""
        return ""

    def __repr__(self) -> str:
        opening, closing = "<>" if is_1x() else "()"
        settings = self.extend_repr().splitlines()
        children = [f"({name}): {child!r}" for name, child in self._cells.items()]
        if not children and len(settings) <= 1:
            return f"{self.cls_name}{opening}{''.join(settings)}{closing}"
        body = textwrap.indent("\n".join(settings + children), "  ")
        return f"{self.cls_name}{opening}\n{body}\n{closing}"

    def set_train(self, mode: bool = True) -> Self:
        """Switch this cell and all below it between training and inference."""
        self.phase = "train" if mode else "predict"
        return self.add_flags_recursive(training=mode)

    def set_grad(self, requires_grad: bool = True) -> Self:
        """Let a gradient that follows a call with the same inputs reuse that call's forward pass."""
        self.requires_grad = check_bool("set_grad", "requires_grad", requires_grad)
        return self

    def add_flags(self, **flags: Any) -> Self:
        """Set attributes. `fp16`, `bf16` and `fp32` also choose the precision, as `to_float` does."""
        attributes = vars(self)
        attributes.update(flags)
        attributes.setdefault("_flags", {}).update(flags)
        for flag in flags.keys() & _PRECISION_FLAGS.keys():
            if flags[flag]:
                _precision.set_cell_dtype(self, _PRECISION_FLAGS[flag])
        return self

    def add_flags_recursive(self, **flags: Any) -> Self:
        self.add_flags(**flags)
        for child in self._cells.values():
            if child is not None:
                child.add_flags_recursive(**flags)
        return self

    def get_flags(self) -> dict[str, Any]:
        return vars(self).setdefault("_flags", {})

    def to_float(self, dst_type: Any) -> Self:
        """Compute in `dst_type` in this cell and all below it. Parameters keep their dtype."""
        _precision.set_cell_dtype(self, dst_type)
        return self

    def cast_inputs(self, inputs: Any, dst_type: Any) -> Any:
        return map_tensors(lambda x: x.astype(dst_type), tuple(inputs))

    def recompute(self, mode: bool = True, **options: Any) -> Self:
        """Keep none of the cell's intermediate results; the backward pass computes them again."""
        self._recomputed = check_bool("recompute", "mode", mode)
        return self

    def set_inputs(self, *inputs: Any, **kwargs: Any) -> None:
        """Declare the inputs' shapes. Any shape is accepted anyway, so this matters only to export."""
        self._declared_inputs = (*inputs, *kwargs.values())

    def get_inputs(self) -> Any:
        return self._declared_inputs

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Programs are compiled when they first run; this only finishes the cell's parameters."""
        self.init_parameters_data()

    def compile_and_run(self, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    def set_jit_config(self, jit_config: Any) -> None:
        self.jit_config_dict = jit_config.jit_config_dict

    def shard(self, in_strategy: Any, out_strategy: Any = None, parameter_plan: Any = None, **search: Any) -> Self:
        """Cut the cell's inputs, its outputs and the parameters in `parameter_plan` over the devices."""
        before, after = sharding_steps(self, in_strategy, out_strategy, parameter_plan)
        self.register_forward_pre_hook(lambda cell, inputs: before(inputs))
        self.register_forward_hook(lambda cell, inputs, output: after(output))
        return self

    def set_comm_fusion(self, fusion_type: int, recurse: bool = True) -> Self:
        """Remembered only: XLA groups collectives itself."""
        for parameter in self.trainable_params(recurse):
            parameter.comm_fusion = fusion_type
        return self

    def set_broadcast_flag(self, mode: bool = True) -> Self:
        return self.add_flags_recursive(broadcast_flag=mode)

    def set_auto_parallel(self) -> Self:
        return self.add_flags(auto_parallel=True)


def _call_cast(caster: Callable[..., Any], construct: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return caster(construct, args, kwargs)
