"""StableHLO, in the container that `jax.export.deserialize` reads."""

from typing import Any

import jax
import jax.export

from msjax.checkpoint.files import FilePath, replace_atomically
from msjax.export.network import ExportError, Network


def exported(network: Network) -> jax.export.Exported:
    """The network with its parameters as constants, for the CPU, CUDA and the TPU."""

    def main(*inputs: Any) -> Any:
        outputs = network.run([*inputs, *network.parameters.values()], lambda step, values: step.function(*values))
        return jax.tree.map(outputs.__getitem__, network.nesting)

    try:
        with jax.enable_x64(True), jax.default_matmul_precision("highest"):
            return jax.export.export(jax.jit(main), platforms=("cpu", "cuda", "tpu"))(*network.inputs.values())
    except (NotImplementedError, ValueError) as error:
        raise ExportError(f"The network cannot be written as StableHLO: {error}") from error


def write_stablehlo(network: Network, path: FilePath) -> None:
    with replace_atomically(path) as file:
        file.write(exported(network).serialize())
