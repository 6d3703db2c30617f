"""Export to ONNX, with a choice of names and dynamic axes."""

import os
from typing import Any

from mindspore._checks import check_bool, check_type
from mindspore._export.recording import Example
from mindspore._export.saving import save_onnx

__all__ = ["export"]


def export(
    net: Any, *inputs: Any, file_name: str | os.PathLike[str], input_names: list[str] | None = None,
    output_names: list[str] | None = None, export_params: bool = True, keep_initializers_as_inputs: bool = False,
    dynamic_axes: dict[str, dict[int, str] | list[int]] | None = None,
) -> None:  # fmt: skip
    """Write the inference of `net`. Without `export_params`, the parameters are inputs and have no values.

    `dynamic_axes` labels axes of inputs and outputs, as in `{"x": {0: "batch"}}`; axes with one label have one size.
    """
    for name, names in (("input_names", input_names), ("output_names", output_names)):
        for entry in check_type("export", name, names, (list, tuple, type(None))) or ():
            check_type("export", f"an entry of {name}", entry, str)
    save_onnx(
        Example(net, inputs, input_names),
        file_name,
        output_names,
        check_type("export", "dynamic_axes", dynamic_axes, (dict, type(None))),
        values=check_bool("export", "export_params", export_params),
        fed=check_bool("export", "keep_initializers_as_inputs", keep_initializers_as_inputs),
    )
