"""Replacing a graph and the file of parameters that it refers to, as one."""

import secrets
from collections.abc import Callable, Iterable
from pathlib import Path

from msjax.checkpoint.files import replace_atomically

MOST_INLINE_BYTES = 1 << 30  # a protobuf message ends at 2 GiB


def replace_graph_and_data(
    path: Path, graph_for: Callable[[Path], bytes], data_path: Path, pieces: Iterable[bytes | memoryview]
) -> None:
    """Write `pieces` to `data_path`, and to `path` the graph that refers to that file.

    Two files cannot be renamed at once, and an old graph would read new data as its own. So over an earlier pair, the
    new one is first written with its data under another name.
    """
    pieces = list(pieces)

    def write(place: Path) -> None:
        with replace_atomically(path) as graph, replace_atomically(place) as data:
            data.writelines(pieces)
            graph.write(graph_for(place))

    interim = data_path.with_name(f"{data_path.name}.{secrets.token_hex(4)}")
    if path.exists() and data_path.exists():
        write(interim)
        data_path.unlink()
    write(data_path)
    interim.unlink(missing_ok=True)
