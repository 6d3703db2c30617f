"""1.x's graph reader: nodes and directed edges with types and features, from a MindRecord file."""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_choice, check_int
from mindspore.dataset import _random
from mindspore.dataset._readers.records import open_shards, shard_paths

Row = dict[str, Any]
_ABSENT = -1


class SamplingStrategy(enum.IntEnum):
    RANDOM, EDGE_WEIGHT = 0, 1


class OutputFormat(enum.IntEnum):
    NORMAL, COO, CSR = 0, 1, 2


def _ids(values: Any) -> np.ndarray:
    return np.array(values, np.int32)


class _Table:
    """The nodes or the edges, by id."""

    def __init__(self, kind: str, rows: Iterable[Row]) -> None:
        self.kind = kind
        self.rows = {row["first_id"]: row for row in rows if row["attribute"] == kind[0]}
        self.by_type: dict[int, list[int]] = {}
        self.blank_features: dict[int, np.ndarray] = {}
        for key, row in self.rows.items():
            self.by_type.setdefault(row["type"], []).append(key)
            for feature in self._features_of(row):
                self.blank_features.setdefault(feature, np.zeros_like(row[f"{kind}_feature_{feature}"]))

    def _features_of(self, row: Row) -> list[int]:
        return [int(feature) for feature in row[f"{self.kind}_feature_index"] if feature != _ABSENT]

    def __getitem__(self, key: int) -> Row:
        if key not in self.rows:
            raise RuntimeError(f"The graph has no {self.kind} with the id {key}.")
        return self.rows[key]

    def of_type(self, wanted: int) -> list[int]:
        if wanted not in self.by_type:
            raise RuntimeError(f"The graph has no {self.kind} of type {wanted}; its types are {sorted(self.by_type)}.")
        return self.by_type[wanted]

    def feature(self, keys: Any, feature: int) -> np.ndarray:
        if feature not in self.blank_features:
            raise RuntimeError(f"The graph has no {self.kind} feature {feature}; it has {sorted(self.blank_features)}.")
        blank, keys = self.blank_features[feature], _ids(keys)
        values = np.zeros((keys.size, *blank.shape), blank.dtype)
        for position, key in enumerate(keys.ravel().tolist()):
            if key != _ABSENT and feature in self._features_of(self[key]):
                values[position] = self[key][f"{self.kind}_feature_{feature}"]
        return values.reshape(*keys.shape, *blank.shape).squeeze()


class GraphData:
    """A graph held in memory. Results are NumPy arrays, in which -1 stands for no node."""

    def __init__(self, dataset_file: str, num_parallel_workers: int | None = None, working_mode: str = "local") -> None:
        check_choice("GraphData", "working_mode", working_mode, ("local",))
        reader = open_shards(shard_paths(dataset_file))
        rows = [reader.read(index, reader.schema) for index in range(len(reader))]
        self._nodes, self._edges = _Table("node", rows), _Table("edge", rows)
        self._outgoing: dict[tuple[int, int], list[Row]] = defaultdict(list)
        for edge in self._edges.rows.values():
            self._outgoing[edge["second_id"], self._nodes[edge["third_id"]]["type"]].append(edge)

    def _edges_from(self, node: int, neighbor_type: int) -> list[Row]:
        return self._outgoing.get((self._nodes[node]["first_id"], neighbor_type), [])

    def _neighbors(self, node: int, neighbor_type: int) -> list[int]:
        return [edge["third_id"] for edge in self._edges_from(node, neighbor_type)]

    def get_all_nodes(self, node_type: int) -> np.ndarray:
        return _ids(self._nodes.of_type(node_type))

    def get_all_edges(self, edge_type: int) -> np.ndarray:
        return _ids(self._edges.of_type(edge_type))

    def get_nodes_from_edges(self, edge_list: Any) -> np.ndarray:
        """A row of source and destination for each edge."""
        return _ids([(self._edges[edge]["second_id"], self._edges[edge]["third_id"]) for edge in edge_list])

    def get_edges_from_nodes(self, node_list: Any) -> np.ndarray:
        """The edge for each pair of source and destination."""

        def between(source: int, destination: int) -> int:
            edges = self._edges_from(source, self._nodes[destination]["type"])
            return next((edge["first_id"] for edge in edges if edge["third_id"] == destination), _ABSENT)

        return _ids([between(*pair) for pair in node_list])

    def get_all_neighbors(
        self, node_list: Any, neighbor_type: int, output_format: OutputFormat = OutputFormat.NORMAL
    ) -> np.ndarray:
        """Rows of a node and its neighbours (NORMAL), pairs (COO), or offsets and then all neighbours (CSR)."""
        self._nodes.of_type(neighbor_type)
        rows = [[node, *self._neighbors(node, neighbor_type)] for node in node_list]
        if OutputFormat(output_format) is OutputFormat.COO:
            return _ids([(row[0], neighbor) for row in rows for neighbor in row[1:]]).reshape(-1, 2)
        if output_format == OutputFormat.CSR:
            offsets = np.cumsum([0, *(len(row) - 1 for row in rows[:-1])])
            return _ids([*offsets, *(neighbor for row in rows for neighbor in row[1:])])
        width = max(map(len, rows))
        return _ids([row + [_ABSENT] * (width - len(row)) for row in rows]).squeeze()

    def get_sampled_neighbors(
        self,
        node_list: Any,
        neighbor_nums: Sequence[int],
        neighbor_types: Sequence[int],
        strategy: SamplingStrategy = SamplingStrategy.RANDOM,
    ) -> np.ndarray:
        """Rows of a node and then, hop by hop, `neighbor_nums[i]` neighbours of each node of the hop before."""
        if len(neighbor_nums) != len(neighbor_types):
            raise ValueError("For 'get_sampled_neighbors', 'neighbor_nums' and 'neighbor_types' must be equally long.")
        rng, weighted = _random.array_stream(), SamplingStrategy(strategy) is SamplingStrategy.EDGE_WEIGHT

        def sample(node: int, count: int, kind: int) -> np.ndarray:
            edges = [] if node == _ABSENT else self._edges_from(node, kind)
            neighbors = [edge["third_id"] for edge in edges]
            if not (weighted and edges):
                return _draw_in_rounds(rng, neighbors, count)
            weights = np.array([edge.get("weight", 1.0) for edge in edges])
            return rng.choice(neighbors, count, p=weights / weights.sum())

        hops = [_ids(node_list)[:, None]]
        for count, kind in zip(neighbor_nums, neighbor_types):
            check_int("get_sampled_neighbors", "neighbor_nums", int(count), 1)
            self._nodes.of_type(kind)
            drawn = [sample(node, count, kind) for node in hops[-1].ravel().tolist()]
            hops.append(_ids(drawn).reshape(len(hops[0]), -1))
        return np.concatenate(hops, axis=1).squeeze()

    def get_neg_sampled_neighbors(self, node_list: Any, neg_neighbor_num: int, neg_neighbor_type: int) -> np.ndarray:
        """Rows of a node and then nodes that are not its neighbours."""
        rng, candidates = _random.array_stream(), self.get_all_nodes(neg_neighbor_type)
        rows = []
        for node in node_list:
            strangers = np.setdiff1d(candidates, [node, *self._neighbors(node, neg_neighbor_type)])
            rows.append([node, *_draw_in_rounds(rng, strangers, neg_neighbor_num)])
        return _ids(rows).squeeze()

    def get_node_feature(self, node_list: Any, feature_types: Sequence[int]) -> list[np.ndarray]:
        """An array for each feature, with zeros for a node that lacks it."""
        return [self._nodes.feature(node_list, feature) for feature in feature_types]

    def get_edge_feature(self, edge_list: Any, feature_types: Sequence[int]) -> list[np.ndarray]:
        """See `get_node_feature`."""
        return [self._edges.feature(edge_list, feature) for feature in feature_types]

    def graph_info(self) -> dict[str, Any]:
        """The types of nodes, edges and features, and the count of each type."""
        info: dict[str, Any] = {}
        for table in (self._nodes, self._edges):
            info[f"{table.kind}_type"] = sorted(table.by_type)
            info[f"{table.kind}_num"] = {kind: len(keys) for kind, keys in table.by_type.items()}
            info[f"{table.kind}_feature_type"] = sorted(table.blank_features)
        return info


def _draw_in_rounds(rng: np.random.Generator, pool: Any, count: int) -> np.ndarray:
    """No node comes twice until all have come once."""
    if not len(pool):
        return np.full(count, _ABSENT)
    return np.concatenate([rng.permutation(pool) for _ in range(-(-count // len(pool)))])[:count]
