"""Classification datasets with one file per image."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_choice
from mindspore.dataset._readers import files
from mindspore.dataset._readers.listed import IMAGE_SUFFIXES, ImageFile, ListedDataset, SplitFolderDataset


def _labelled(folders: Sequence[tuple[Path, int]], dtype: type, suffixes: Sequence[str] = IMAGE_SUFFIXES) -> list:
    return [(ImageFile(path), dtype(label)) for folder, label in folders for path in files.files_in(folder, suffixes)]


def _numbered(folders: Sequence[Path], dtype: type = np.int32) -> list:
    return _labelled([(folder, label) for label, folder in enumerate(folders)], dtype)


class ImageFolderDataset(ListedDataset):
    """`image` and int32 `label`, from one subfolder per class. Images are encoded bytes unless `decode` is set.

    Classes are numbered by name, unless `class_indexing` selects and numbers them.
    """

    def __init__(
        self,
        dataset_dir: str,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        extensions: Sequence[str] | None = None,
        class_indexing: dict[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Callable[[str], bytes] | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode, decrypt)
        self.dataset_dir, self.extensions, self.class_indexing = files.folder(dataset_dir), extensions, class_indexing

    def get_class_indexing(self) -> dict[str, int]:
        found = {folder.name: label for label, folder in enumerate(files.subfolders(self.dataset_dir))}
        return dict(self.class_indexing or found)

    def num_classes(self) -> int:
        return len(self.get_class_indexing())

    def _list(self) -> list[Sequence]:
        labels = self.get_class_indexing()
        folders = [
            (folder, labels[folder.name]) for folder in files.subfolders(self.dataset_dir) if folder.name in labels
        ]
        if self.extensions or self.decrypt:
            return _labelled(folders, np.int32, self.extensions or ())
        # A folder of other files, such as arrays, is read as it is; among images they are strays.
        return _labelled(folders, np.int32) or _labelled(folders, np.int32, ())


class _WholeFolderDataset(SplitFolderDataset):
    """A reader with the usual arguments, but for `usage`."""

    def __init__(self, dataset_dir: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, None, *args, **kwargs)


class Caltech256Dataset(_WholeFolderDataset):
    """`image` and int32 `label`, from one subfolder per class."""

    def _list(self) -> list[Sequence]:
        return _numbered(files.subfolders(self.dataset_dir))

    def num_classes(self) -> int:
        return len(files.subfolders(self.dataset_dir))


class SUN397Dataset(_WholeFolderDataset):
    """`image` and uint32 `label`, for the scenes in `ClassName.txt`."""

    def _list(self) -> list[Sequence]:
        root = self.dataset_dir / "SUN397" if (self.dataset_dir / "SUN397").is_dir() else self.dataset_dir
        folders = [root / name.strip("/") for name in files.entries(root / "ClassName.txt")]
        return _labelled([(folder, label) for label, folder in enumerate(folders) if folder.is_dir()], np.uint32)


class SBUDataset(_WholeFolderDataset):
    """`image` and `caption`, for those of the listed photographs that are in `sbu_images`."""

    column_names = ("image", "caption")

    def _list(self) -> list[Sequence]:
        pairs = files.line_pairs(
            *(self.dataset_dir / f"SBU_captioned_photo_dataset_{x}.txt" for x in ("urls", "captions"))
        )
        listed = ((self.dataset_dir / "sbu_images" / url.strip()[23:].replace("/", "_"), text) for url, text in pairs)
        return [(ImageFile(path), caption) for path, caption in listed if path.is_file()]


class Food101Dataset(SplitFolderDataset):
    """`image` and `label`, the name of the dish, as listed in `meta`."""

    def _list(self) -> list[Sequence]:
        names = [name for part in self._parts_used for name in files.entries(self.dataset_dir / "meta" / f"{part}.txt")]
        return [(ImageFile(self.dataset_dir / "images" / f"{name}.jpg"), name.split("/")[0]) for name in names]


class RenderedSST2Dataset(SplitFolderDataset):
    """`image` of a sentence and uint32 `label`: 0 for negative, 1 for positive."""

    _usages = ("test", "train", "val")

    def _list(self) -> list[Sequence]:
        splits = [self.dataset_dir / part.replace("val", "valid") for part in self._parts_used]
        return [
            sample for split in splits if split.is_dir() for sample in _numbered(files.subfolders(split), np.uint32)
        ]


class OmniglotDataset(SplitFolderDataset):
    """`image` and int32 `label`, one class per character, from the background or the evaluation alphabets."""

    def __init__(self, dataset_dir: str, background: bool | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, None, *args, **kwargs)
        self.background = background is None or background

    def _list(self) -> list[Sequence]:
        alphabets = files.subfolders(
            self.dataset_dir / ("images_background" if self.background else "images_evaluation")
        )
        return _numbered([character for alphabet in alphabets for character in files.subfolders(alphabet)])


class ManifestDataset(ListedDataset):
    """`image` and int32 `label`, from a file with one JSON object per line. Several labels give a vector."""

    def __init__(
        self,
        dataset_file: str,
        usage: str = "train",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        class_indexing: dict[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode)
        self.dataset_file, self.class_indexing = files.file(dataset_file), class_indexing
        self.usage = check_choice("ManifestDataset", "usage", usage.lower(), ("train", "eval", "inference"))

    def _entries(self) -> list[tuple[str, list[str]]]:
        try:
            entries = map(json.loads, files.entries(self.dataset_file))
            return [
                (entry["source"].removeprefix("file://"), [note["name"] for note in entry["annotation"]])
                for entry in entries
                if entry["usage"].lower() == self.usage
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{self.dataset_file} is not a manifest: {error!r}") from error

    def get_class_indexing(self) -> dict[str, int]:
        names = sorted({name for _, names in self._entries() for name in names})
        return dict(self.class_indexing or {name: label for label, name in enumerate(names)})

    def num_classes(self) -> int:
        return len(self.get_class_indexing())

    def _list(self) -> list[Sequence]:
        known = self.get_class_indexing()
        entries = [(path, [known[name] for name in names if name in known]) for path, names in self._entries()]
        return [(ImageFile(path), np.array(labels, np.int32).squeeze()) for path, labels in entries if labels]


class CelebADataset(ListedDataset):
    """`image` and `attr`, a uint32 vector of 0s and 1s, from `list_attr_celeba.txt` and the images beside it."""

    column_names = ("image", "attr")

    def __init__(
        self,
        dataset_dir: str,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        usage: str = "all",
        sampler: Any = None,
        decode: bool = False,
        extensions: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Callable[[str], bytes] | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode, decrypt)
        self.dataset_dir, self.extensions = files.folder(dataset_dir), tuple(map(str.lower, extensions or ("",)))
        self.usage = check_choice("CelebADataset", "usage", usage or "all", ("train", "valid", "test", "all"))

    def _list(self) -> list[Sequence]:
        rows = [line.split() for line in files.entries(self.dataset_dir / "list_attr_celeba.txt")][2:]
        if self.usage != "all":
            split = dict(files.table(self.dataset_dir / "list_eval_partition.txt", 2))
            rows = [row for row in rows if split.get(row[0]) == str(("train", "valid", "test").index(self.usage))]
        return [
            (ImageFile(self.dataset_dir / name), np.array([mark == "1" for mark in marks], np.uint32))
            for name, *marks in rows
            if name.lower().endswith(self.extensions)
        ]


class FlickrDataset(ListedDataset):
    """`image` and `annotation`, its captions, from a token file whose lines read `name#number<tab>caption`."""

    column_names = ("image", "annotation")

    def __init__(
        self,
        dataset_dir: str,
        annotation_file: str,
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
        self.dataset_dir, self.annotation_file = files.folder(dataset_dir), files.file(annotation_file)

    def _list(self) -> list[Sequence]:
        captions: dict[str, list[str]] = {}
        for key, *caption in files.table(self.annotation_file, 2, "\t", more=True):
            captions.setdefault(key.rpartition("#")[0], []).append("\t".join(caption))
        return [(ImageFile(self.dataset_dir / name), texts) for name, texts in sorted(captions.items())]


class Flowers102Dataset(ListedDataset):
    """`image`, for the "Segmentation" task also `segmentation`, and `label`."""

    def __init__(
        self,
        dataset_dir: str,
        task: str = "Classification",
        usage: str = "all",
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode)
        self.dataset_dir = files.folder(dataset_dir)
        self._parts_used = files.parts("Flowers102Dataset", usage, ("train", "test", "valid"))
        if check_choice("Flowers102Dataset", "task", task, ("Classification", "Segmentation")) == "Segmentation":
            self.column_names = ("image", "segmentation", "label")

    def _list(self) -> list[Sequence]:
        from scipy.io import loadmat

        labels = loadmat(self.dataset_dir / "imagelabels.mat", squeeze_me=True)["labels"].astype(np.uint32)
        splits, keys = loadmat(self.dataset_dir / "setid.mat"), {"train": "trnid", "valid": "valid", "test": "tstid"}
        numbers = np.concatenate([splits[keys[part]].ravel() for part in self._parts_used])
        stems = ("jpg/image", "segmim/segmim")[: len(self.column_names) - 1]
        return [
            (*(ImageFile(self.dataset_dir / f"{stem}_{number:05}.jpg") for stem in stems), labels[number - 1] - 1)
            for number in numbers
        ]

    def num_classes(self) -> int:
        return 102
