import numpy as np
import pytest

import mindspore.dataset as ds
from mindspore.mindrecord import FileWriter

EDGES = [(1, 11, 1.0), (1, 12, 0.0), (2, 12, 1.0), (11, 1, 1.0), (12, 2, 1.0)]


@pytest.fixture
def graph(tmp_path):
    def row(kind, key, group, source=0, target=0, weight=1.0, feature=None):
        return {
            "attribute": kind, "first_id": key, "second_id": source, "third_id": target, "type": group,
            "weight": weight, "node_feature_index": np.int32([1 if feature else -1]),
            "node_feature_1": np.float32(feature or [0]), "edge_feature_index": np.int32([1 if kind == "e" else -1]),
            "edge_feature_1": np.int32([key * 10]),
        }  # fmt: skip

    rows = [row("n", n, n // 10, feature=[n, -n] if n < 10 else None) for n in (1, 2, 3, 11, 12, 13)]
    rows += [row("e", number, 0, *edge) for number, edge in enumerate(EDGES)]
    schema = {name: {"type": "int64"} for name in ("first_id", "second_id", "third_id", "type")}
    schema |= {name: {"type": str(v.dtype), "shape": [-1]} for name, v in rows[0].items() if "feature" in name}
    writer = FileWriter(str(tmp_path / "graph"))
    writer.add_schema({**schema, "attribute": {"type": "string"}, "weight": {"type": "float32"}})
    writer.write_raw_data(rows)
    writer.commit()
    return ds.GraphData(str(tmp_path / "graph"))


def test_structure_and_features(graph):
    assert graph.get_all_nodes(1).tolist() == [11, 12, 13]
    assert graph.get_nodes_from_edges(graph.get_all_edges(0)).tolist() == [list(edge[:2]) for edge in EDGES]
    assert graph.get_edges_from_nodes([(2, 12), (2, 11)]).tolist() == [2, -1]
    assert graph.get_all_neighbors([1, 2, 3], 1).tolist() == [[1, 11, 12], [2, 12, -1], [3, -1, -1]]
    assert graph.get_all_neighbors([1, 2], 1, ds.OutputFormat.COO).tolist() == [[1, 11], [1, 12], [2, 12]]
    assert graph.get_all_neighbors([1, 2], 1, ds.OutputFormat.CSR).tolist() == [0, 2, 11, 12, 12]
    assert graph.get_node_feature([2, 11, -1], [1])[0].tolist() == [[2, -2], [0, 0], [0, 0]]
    assert graph.get_edge_feature([1, 4], [1])[0].tolist() == [10, 40]
    assert graph.graph_info()["node_num"] == {0: 3, 1: 3}
    with pytest.raises(RuntimeError, match="no node with the id 7"):
        graph.get_all_neighbors([7], 1)


def test_sampling(graph):
    first, lonely = graph.get_sampled_neighbors([1, 3], [2, 1], [1, 0]).tolist()
    assert first in ([1, 11, 12, 1, 2], [1, 12, 11, 2, 1]) and lonely == [3, -1, -1, -1, -1]
    assert graph.get_sampled_neighbors([1], [5], [1], ds.SamplingStrategy.EDGE_WEIGHT).tolist() == [1] + [11] * 5
    assert sorted(graph.get_neg_sampled_neighbors([2], 4, 1).tolist()) == [2, 11, 11, 13, 13]
