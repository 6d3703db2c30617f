"""MindSpore's deep import paths, such as `mindspore.nn.layer.basic`, over this package's flatter layout.

A path in the table offers the names of the packages above it. Where no file has its name, a module is made for it.
"""

from __future__ import annotations

import functools
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_CHILDREN = {
    "common": "api generator hook_handle jit_config lazy_inline mutable recompute sparse_tensor symbol _decorator",
    "communication": "management comm_func _comm_helper",
    "dataset": "audio core dataloader debug engine text utils",
    "dataset.audio": "transforms utils",
    "dataset.core": "config",
    "dataset.engine": "cache_client datasets datasets_audio datasets_standard_format datasets_text "
    "datasets_user_defined datasets_vision graphdata iterators samplers",
    "dataset.text": "transforms utils",
    "dataset.transforms": "c_transforms py_transforms transforms vision",
    "dataset.transforms.vision": "c_transforms py_transforms utils",
    "dataset.utils": "line_reader",
    "dataset.vision": "c_transforms py_transforms transforms utils",
    "mindrecord": "filereader filewriter mindpage tools",
    "experimental.optim": "adadelta adagrad adam adamax adamw asgd nadam optimizer radam rmsprop rprop sgd",
    "mint.nn": "layer",
    "mint.nn.layer": "activation basic conv normalization padding pooling",
    "nn": "cell dynamic_lr generator grad layer learning_rate_schedule loss metrics optim probability sparse "
    "utils wrap",
    "nn.grad": "cell_grad",
    "nn.layer": "activation basic channel_shuffle combined container conv dense embedding image lstm math "
    "normalization padding pooling rnn_cells rnns thor_layer timedistributed transformer",
    "nn.loss": "loss",
    "nn.optim": "ada_grad adadelta adafactor adam adamax asgd ftrl lamb lars lazyadam momentum optimizer "
    "proximal_ada_grad rmsprop rprop sgd thor",
    "nn.probability.bijector": "bijector exp gumbel_cdf invert power_transform scalar_affine softplus",
    "nn.probability.bnn_layers": "bnn_cell_wrapper conv_variational dense_variational layer_distribution",
    "nn.probability.distribution": "bernoulli beta categorical cauchy distribution exponential gamma geometric gumbel "
    "half_normal laplace log_normal logistic normal poisson student_t transformed_distribution uniform",
    "nn.sparse": "sparse",
    "nn.utils": "init",
    "nn.wrap": "cell_wrapper grad_reducer loss_scale",
    "numpy": "array_creations array_ops dtypes logic_ops math_ops",
    "ops": "auto_generate composite function functional functional_overload operations primitive _grad "
    "_grad_experimental",
    "ops._grad": "grad_base",
    "ops._grad_experimental": "grad_base",
    "ops.auto_generate": "gen_extend_func gen_ops_def gen_ops_prim pyboost_inner_prim",
    "ops.composite": "base clip_ops math_ops array_ops random_ops",
    "ops.function": "array_func clip_func debug_func fft_func grad image_func linalg_func math_func nn_func other_func "
    "parameter_func random_func sparse_func sparse_unary_func spectral_func vmap_func",
    "ops.operations": "_grad_ops _infer_ops _inner_ops _scalar_ops _sequence_ops array_ops comm_ops control_ops "
    "custom_ops debug_ops image_ops inner_ops linalg_ops manually_defined math_ops nn_ops other_ops random_ops "
    "sparse_ops spectral_ops",
    "parallel": "_auto_parallel_context _cost_model_context _ps_context _utils algo_parameter_config auto_parallel "
    "nn shard",
    "profiler": "profiler profiling",
    "train": "_utils amp callback dataset_helper loss_scale_manager metrics model serialization summary train_thor",
    "train.callback": "_backup_and_restore _callback _checkpoint _early_stop _history _lambda_callback _loss_monitor "
    "_lr_scheduler_callback _on_request_exit _reduce_lr_on_plateau _summary_collector _time_monitor",
    "train.summary": "summary_record",
    "train.train_thor": "convert_utils dataset_helper model_thor",
}
_METRICS = (
    "accuracy auc bleu_score confusion_matrix cosine_similarity dice error fbeta hausdorff_distance loss "
    "mean_surface_distance metric occlusion_sensitivity perplexity precision recall roc topk"
)
_CHILDREN |= {"nn.metrics": _METRICS, "train.metrics": _METRICS}
ROUTES = {f"mindspore.{parent}.{child}" for parent, children in _CHILDREN.items() for child in children.split()}
ROUTES |= {"mindspore._c_expression", "mindspore._c_expression.typing", "mindspore._extends"}

# Paths that also offer the names of modules elsewhere.
_ALSO = {
    "mindspore.nn.optim.thor": ("mindspore.nn.optim.second_order",),
    "mindspore._c_expression": ("mindspore._internals",),
    "mindspore._c_expression.typing": ("mindspore._dtype",),
    "mindspore._extends": ("mindspore._internals",),
    "mindspore.common.api": ("mindspore._internals", "mindspore"),
    "mindspore.ops._grad": ("mindspore._internals",),
    "mindspore.ops._grad_experimental": ("mindspore._internals",),
    "mindspore.train.serialization": ("mindspore.train.network_state", "mindspore.parallel.checkpoints"),
    "mindspore.common.recompute": ("mindspore",),
    "mindspore.dataset.core.config": ("mindspore.dataset.config",),
    "mindspore.dataset.engine.samplers": ("mindspore.dataset.samplers",),
    "mindspore.dataset.transforms.vision": ("mindspore.dataset.vision",),
    "mindspore.dataset.transforms.vision.c_transforms": ("mindspore.dataset.vision.c_transforms",),
    "mindspore.dataset.transforms.vision.py_transforms": ("mindspore.dataset.vision.py_transforms",),
    "mindspore.parallel.nn": ("mindspore.nn",),
    "mindspore.nn.generator": ("mindspore.common.seed",),
    "mindspore.ops.functional": ("mindspore._ops.base",),
    "mindspore.train.amp": ("mindspore.amp",),
    "mindspore.train.loss_scale_manager": ("mindspore.amp",),
    "mindspore.train.metrics": ("mindspore.nn.metrics",),
}
_EVERYWHERE = ("Parameter", "ParameterTuple", "ParallelMode", "Tensor", "context")  # what MindSpore's files all import


def _sources(path: str) -> list[str]:
    above = [path.rsplit(".", depth)[0] for depth in range(path.count("."))]
    return [source for package in above for source in (*_ALSO.get(package, ()), package) if source != path]


def _look_up(path: str, name: str) -> Any:
    if f"{path}.{name}" in ROUTES:
        return importlib.import_module(f"{path}.{name}")
    if path in ROUTES and name == "__all__":
        own = vars(sys.modules[path])
        names = own if "__file__" in own else [n for s in _sources(path) for n in vars(importlib.import_module(s))]
        return [name for name in names if not name.startswith("_")]
    if path in ROUTES and not name.startswith("__"):
        for source in (*_sources(path), *(("mindspore",) if name in _EVERYWHERE else ())):
            found = vars(importlib.import_module(source))
            if name in found:
                return found[name]
    raise AttributeError(f"module {path!r} has no attribute {name!r}")


def connect(package: str) -> None:
    """Let the loaded modules of `package` reach their routes. A package loaded on first use calls this itself."""
    parents = {route.rpartition(".")[0] for route in ROUTES}
    for path in (ROUTES | parents) & sys.modules.keys():
        if path.startswith(package):
            attributes = vars(sys.modules[path])
            attributes.setdefault("__getattr__", functools.partial(_look_up, path))
            if path in parents:
                attributes.setdefault("__path__", [])
            # Importing a route would otherwise replace a function of the same name, such as `ops.function.grad`.
            for name in attributes.keys() & {
                route.rpartition(".")[2] for route in ROUTES if route.startswith(path + ".")
            }:
                if f"{path}.{name}" in ROUTES and f"{path}.{name}" not in sys.modules:
                    sys.modules[f"{path}.{name}"] = _route(ModuleType(f"{path}.{name}"))


def _route(module: ModuleType) -> ModuleType:
    vars(module).update(__getattr__=functools.partial(_look_up, module.__name__), __path__=[])
    return module


class _RouteFinder:
    """Comes last on `sys.meta_path`, so a real file always wins."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in ROUTES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _route(module)


sys.meta_path.append(_RouteFinder())  # type: ignore[arg-type]
