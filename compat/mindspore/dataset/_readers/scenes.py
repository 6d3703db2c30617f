"""Datasets for detection, segmentation and restoration. Boxes are (x, y, width, height)."""

import collections
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from mindspore._checks import check_choice
from mindspore.dataset._readers import files
from mindspore.dataset._readers.listed import ImageFile, ListedDataset


def _column(values: Sequence, dtype: type, width: int = 1) -> np.ndarray:
    return np.array(values, dtype).reshape(-1, width)


def _polygons(annotations: list[dict]) -> np.ndarray:
    """One row for each polygon or run-length code, padded with -1."""
    outlines = [a["segmentation"] for a in annotations]
    rows = [row for outline in outlines for row in ([outline["counts"]] if isinstance(outline, dict) else outline)]
    if any(isinstance(row, str) for row in rows):
        raise ValueError("compressed run-length codes are not supported")
    longest = max(map(len, rows), default=0)
    return np.array([[*row, *[-1] * (longest - len(row))] for row in rows], np.float32)


class CocoDataset(ListedDataset):
    """The annotated images of a COCO file; `task` decides the columns after `image`."""

    def __init__(
        self,
        dataset_dir: str,
        annotation_file: str,
        task: str = "Detection",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Callable[[str], bytes] | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode, decrypt)
        self.dataset_dir, self.annotation_file = files.folder(dataset_dir), files.file(annotation_file)
        columns = {
            "Detection": ("bbox", "category_id", "iscrowd"),
            "Stuff": ("segmentation", "iscrowd"),
            "Panoptic": ("bbox", "category_id", "iscrowd", "area"),
            "Keypoint": ("keypoints", "num_keypoints"),
            "Captioning": ("captions",),
        }
        self.task = check_choice("CocoDataset", "task", task, tuple(columns))
        self.column_names = ("image", *columns[task], *["_meta-filename"] * extra_metadata)

    def _annotation_column(self, name: str, annotations: list[dict]) -> np.ndarray:
        if name == "segmentation":
            return _polygons(annotations)
        if name == "captions":
            return _column([annotation["caption"] for annotation in annotations], str)
        values = [annotation[name] for annotation in annotations]
        return np.array(values, np.float32) if name in ("bbox", "keypoints") else _column(values, np.uint32)

    def _list(self) -> list[Sequence]:
        content, samples = files.json_content(self.annotation_file), []
        names = [name for name in self.column_names[1:] if name != "_meta-filename"]
        try:
            by_image: dict[Any, list] = collections.defaultdict(list)
            for annotation in content["annotations"]:
                by_image[annotation["image_id"]] += (
                    annotation["segments_info"] if self.task == "Panoptic" else [annotation]
                )
            for image in content["images"]:
                if annotations := by_image.get(image["id"]):
                    path = self.dataset_dir / image["file_name"]
                    values = (
                        ImageFile(path),
                        *(self._annotation_column(name, annotations) for name in names),
                        path.stem,
                    )
                    samples.append(values[: len(self.column_names)])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{self.annotation_file} does not suit the task '{self.task}': {error!r}") from error
        return list(samples)

    def get_class_indexing(self) -> dict[str, list[int]]:
        """Each category's id, and for the "Panoptic" task whether it is a thing."""
        if self.task not in ("Detection", "Panoptic"):
            raise NotImplementedError("Only the 'Detection' and 'Panoptic' tasks have classes.")
        keys = ("id", "isthing") if self.task == "Panoptic" else ("id",)
        return {c["name"]: [c[key] for key in keys] for c in files.json_content(self.annotation_file)["categories"]}


def _voc_objects(path: Path) -> list[tuple[str, list[float], int, int]]:
    try:
        objects = []
        for node in ElementTree.parse(path).findall("object"):
            left, top, right, bottom = (
                float(node.findtext(f"bndbox/{k}", "")) for k in ("xmin", "ymin", "xmax", "ymax")
            )
            difficult, truncated = (int(float(node.findtext(key) or 0)) for key in ("difficult", "truncated"))
            objects.append(
                (node.findtext("name", "").strip(), [left, top, right - left, bottom - top], difficult, truncated)
            )
    except (ElementTree.ParseError, ValueError) as error:
        raise ValueError(f"{path} is not a VOC annotation: {error}") from error
    return objects


class VOCDataset(ListedDataset):
    """Pascal VOC: `image` and `target` for "Segmentation"; `image`, `bbox`, `label`, `difficult` and `truncate` for
    "Detection", where images without an object of a known class are left out."""

    def __init__(
        self,
        dataset_dir: str,
        task: str = "Segmentation",
        usage: str = "train",
        class_indexing: dict[str, int] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Callable[[str], bytes] | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode, decrypt)
        self.dataset_dir, self.class_indexing = files.folder(dataset_dir), class_indexing
        self._detects = check_choice("VOCDataset", "task", task, ("Segmentation", "Detection")) == "Detection"
        if class_indexing and not self._detects:
            raise ValueError("For 'VOCDataset', only the 'Detection' task takes 'class_indexing'.")
        self._listing = files.file(
            self.dataset_dir / "ImageSets" / ("Main" if self._detects else task) / f"{usage}.txt"
        )
        columns = ("bbox", "label", "difficult", "truncate") if self._detects else ("target",)
        self.column_names = ("image", *columns, *["_meta-filename"] * extra_metadata)

    @functools.cached_property
    def _objects(self) -> dict[str, list]:
        names = files.entries(self._listing)
        return {name: _voc_objects(self.dataset_dir / "Annotations" / f"{name}.xml") for name in names}

    def get_class_indexing(self) -> dict[str, int]:
        if not self._detects:
            raise NotImplementedError("Only the 'Detection' task has classes.")
        names = sorted({name for objects in self._objects.values() for name, *_ in objects})
        return dict(self.class_indexing or {name: label for label, name in enumerate(names)})

    def _list(self) -> list[Sequence]:
        samples: list[Sequence] = []
        known = self.get_class_indexing() if self._detects else {}
        for name in files.entries(self._listing):
            targets: list = [ImageFile(self.dataset_dir / "SegmentationClass" / f"{name}.png")]
            if self._detects:
                if not (
                    kept := [(box, known[kind], *flags) for kind, box, *flags in self._objects[name] if kind in known]
                ):
                    continue
                boxes, *numbers = zip(*kept)
                targets = [_column(boxes, np.float32, 4), *(_column(values, np.uint32) for values in numbers)]
            image = ImageFile(self.dataset_dir / "JPEGImages" / f"{name}.jpg")
            samples.append((image, *targets, name)[: len(self.column_names)])
        return samples


class CityscapesDataset(ListedDataset):
    """`image` and `task`: the instance, semantic or colour image, or the polygons as JSON text."""

    column_names = ("image", "task")

    def __init__(
        self,
        dataset_dir: str,
        usage: str = "train",
        quality_mode: str = "fine",
        task: str = "instance",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode)
        owner, self.dataset_dir = "CityscapesDataset", files.folder(dataset_dir)
        endings = {
            "instance": "instanceIds.png",
            "semantic": "labelIds.png",
            "polygon": "polygons.json",
            "color": "color.png",
        }
        self._ending = endings[check_choice(owner, "task", task, tuple(endings))]
        self._truth = "gt" + check_choice(owner, "quality_mode", quality_mode, ("fine", "coarse")).title()
        self._parts_used = files.parts(
            owner, usage, ("train", "test" if quality_mode == "fine" else "train_extra", "val")
        )

    def _list(self) -> list[Sequence]:
        images, samples = self.dataset_dir / "leftImg8bit", []
        for path in (path for part in self._parts_used for path in files.files_under(images / part, (".png",))):
            name = str(Path(path).relative_to(images)).replace("leftImg8bit.png", f"{self._truth}_{self._ending}")
            samples.append((ImageFile(path), self.dataset_dir / self._truth / name))
        return list(samples)

    def _value(self, value: Any) -> np.ndarray:
        if not isinstance(value, Path):
            return super()._value(value)
        return np.array(value.read_text("utf-8-sig").strip()) if value.suffix == ".json" else self._image(value)


class DIV2KDataset(ListedDataset):
    """`hr_image` and `lr_image`, the same picture at full resolution and reduced by `scale`."""

    column_names = ("hr_image", "lr_image")

    def __init__(
        self,
        dataset_dir: str,
        usage: str = "train",
        downgrade: str = "bicubic",
        scale: int = 2,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode)
        owner, self.dataset_dir = "DIV2KDataset", files.folder(dataset_dir)
        self._parts_used = files.parts(owner, usage, ("train", "valid"))
        scales = {"bicubic": (2, 3, 4, 8), "unknown": (2, 3, 4), "mild": (4,), "difficult": (4,), "wild": (4,)}
        check_choice(owner, "scale", scale, scales[check_choice(owner, "downgrade", downgrade, tuple(scales))])
        realistic = len(scales[downgrade]) == 1
        self._folder = "x8" if scale == 8 else downgrade if realistic else f"{downgrade}/X{scale}"
        self._mark = f"x{scale}{downgrade[0] if realistic else ''}"

    def _list(self) -> list[Sequence]:
        return [
            (
                ImageFile(path),
                ImageFile(self.dataset_dir / f"DIV2K_{part}_LR_{self._folder}/{Path(path).stem}{self._mark}.png"),
            )
            for part in self._parts_used
            for path in files.files_in(self.dataset_dir / f"DIV2K_{part}_HR", (".png",))
        ]
