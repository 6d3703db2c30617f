"""Image datasets whose labels are in list files of their own."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_choice
from mindspore.dataset._readers import files
from mindspore.dataset._readers.listed import IMAGE_SUFFIXES, ImageFile, SplitFolderDataset


class LFWDataset(SplitFolderDataset):
    """Faces: `image` and the person's `label`, or for the "pairs" task two images and whether they match."""

    def __init__(
        self,
        dataset_dir: str,
        task: str | None = None,
        usage: str | None = None,
        image_set: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(dataset_dir, None, *args, **kwargs)
        self.task = check_choice("LFWDataset", "task", task or "people", ("people", "pairs"))
        lists = {"10fold": [""], "train": ["DevTrain"], "test": ["DevTest"], "all": ["DevTrain", "DevTest"]}
        self._lists = lists[check_choice("LFWDataset", "usage", usage or "all", lists)]
        folders = {"original": "lfw", "funneled": "lfw_funneled", "deepfunneled": "lfw-deepfunneled"}
        self._images = (
            self.dataset_dir / folders[check_choice("LFWDataset", "image_set", image_set or "funneled", folders)]
        )
        if self.task == "pairs":
            self.column_names = ("image1", "image2", "label")

    def _face(self, name: str, number: int | str) -> ImageFile:
        return ImageFile(self._images / name / f"{name}_{int(number):04}.jpg")

    def _list(self) -> list[Sequence]:
        rows = [
            line.split() for part in self._lists for line in files.entries(self.dataset_dir / f"{self.task}{part}.txt")
        ]
        rows = [row for row in rows if not row[0].isdigit()]
        if self.task == "pairs":
            return [
                (self._face(*row[:2]), self._face(row[-2 if row[3:] else 0], row[-1]), np.uint32(len(row) == 3))
                for row in rows
            ]
        labels = {name: np.uint32(i) for i, (name, _) in enumerate(files.table(self.dataset_dir / "lfw-names.txt", 2))}
        return [(self._face(name, number + 1), labels[name]) for name, count in rows for number in range(int(count))]


class LSUNDataset(SplitFolderDataset):
    """Scenes: `image` and uint32 `label`, from folders named `<class>_train` and `<class>_val`, or `test`."""

    _usages = ("train", "valid", "test")
    _scenes = (
        "bedroom", "bridge", "church_outdoor", "classroom", "conference_room", "dining_room", "kitchen", "living_room",
        "restaurant", "tower",
    )  # fmt: skip

    def __init__(
        self, dataset_dir: str, usage: str | None = None, classes: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(dataset_dir, usage, *args, **kwargs)
        chosen = [classes] if isinstance(classes, str) else classes or self._scenes
        self.classes = [check_choice("LSUNDataset", "classes", name, self._scenes) for name in chosen]

    def _list(self) -> list[Sequence]:
        endings = {"train": "_train", "valid": "_val"}
        names = [name + endings[part] for part in self._parts_used if part in endings for name in self.classes]
        folders = [folder for folder in files.subfolders(self.dataset_dir) if folder.name in (names or ["test"])]
        return [
            (ImageFile(path), np.uint32(i))
            for i, folder in enumerate(folders)
            for path in files.files_in(folder, IMAGE_SUFFIXES)
        ]


class Places365Dataset(SplitFolderDataset):
    """Scenes: `image` and uint32 `label`; `small` reads the 256-pixel version."""

    _usages = ("train-standard", "train-challenge", "val")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        small: bool = True,
        decode: bool = False,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self.usage = check_choice("Places365Dataset", "usage", usage or "train-standard", self._usages)
        super().__init__(dataset_dir, self.usage, num_samples, num_parallel_workers, shuffle, decode, *args, **kwargs)
        self._size = "256" if small else "large"

    def _list(self) -> list[Sequence]:
        folder = (
            f"val_{self._size}" if self.usage == "val" else f"data_{self._size}_{self.usage.removeprefix('train-')}"
        )
        listing = self.dataset_dir / f"places365_{self.usage.replace('-', '_')}.txt"
        rows = files.table(listing, 2)
        return [(ImageFile(self.dataset_dir / folder / name.lstrip("/")), np.uint32(label)) for name, label in rows]


class WIDERFaceDataset(SplitFolderDataset):
    """`image` and, but for the test split, its faces' boxes and six attributes of each."""

    _usages = ("train", "valid", "test")

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, usage, *args, **kwargs)
        self._parts_used = [part.replace("valid", "val") for part in self._parts_used[:2]]
        faces = ("bbox", "blur", "expression", "illumination", "occlusion", "pose", "invalid")
        self.column_names = ("image",) if usage == "test" else ("image", *faces)

    def _list(self) -> list[Sequence]:
        if self._parts_used == ["test"]:
            return [(ImageFile(path),) for path in files.files_under(self.dataset_dir / "WIDER_test", IMAGE_SUFFIXES)]
        samples: list[Sequence] = []
        for part in self._parts_used:
            lines = files.entries(self.dataset_dir / "wider_face_split" / f"wider_face_{part}_bbx_gt.txt")
            for name, count in zip(lines, lines):
                # An image without faces still has one line of zeros.
                faces = np.array([line.split() for line in itertools.islice(lines, max(int(count), 1))], np.int32)
                image = ImageFile(self.dataset_dir / f"WIDER_{part}" / "images" / name)
                samples.append((image, faces[:, :4], *(faces[:, i] for i in (4, 5, 6, 8, 9, 7))))
        return samples


class KITTIDataset(SplitFolderDataset):
    """Street scenes: `image` and, for training, the class, box and pose of each object."""

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        self.usage = check_choice("KITTIDataset", "usage", usage or "train", self._usages)
        super().__init__(dataset_dir, self.usage, *args, **kwargs)
        objects = ("label", "truncated", "occluded", "alpha", "bbox", "dimensions", "location", "rotation_y")
        self.column_names = ("image", *objects) if self.usage == "train" else ("image",)

    def _list(self) -> list[Sequence]:
        images = files.files_in(
            self.dataset_dir / "data_object_image_2" / f"{self.usage}ing" / "image_2", IMAGE_SUFFIXES
        )
        if self.usage == "test":
            return [(ImageFile(path),) for path in images]
        notes = self.dataset_dir / "data_object_label_2" / "training" / "label_2"
        objects = [list(files.table(notes / f"{Path(path).stem}.txt", 15, more=True)) for path in images]
        labels = {name: label for label, name in enumerate(sorted({row[0] for rows in objects for row in rows}))}
        samples: list[Sequence] = []
        for path, rows in zip(images, objects):
            table = np.array([[labels[name], *numbers[:14]] for name, *numbers in rows], np.float32).reshape(-1, 15)
            label, truncated, occluded, *others = np.split(table, [1, 2, 3, 4, 8, 11, 14], axis=1)
            samples.append(
                (
                    ImageFile(path),
                    label.astype(np.uint32),
                    truncated,
                    occluded.astype(np.int32).astype(np.uint32),
                    *others,
                )
            )
        return samples
