"""Speech and music datasets. `waveform` is float32 of shape (channel, time), from WAV files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._readers import files
from mindspore.dataset._readers.listed import ListedDataset


class _SoundDataset(ListedDataset):
    """A sample is a WAV file's path, then the values that follow `waveform` and `sample_rate`."""

    _rate_type: type = np.int32

    def __init__(
        self,
        dataset_dir: str,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.dataset_dir = files.folder(dataset_dir)

    def _row(self, index: int) -> Row:
        from scipy.io import wavfile

        path, *others = self._samples[index]
        try:
            rate, samples = wavfile.read(path)
        except (ValueError, EOFError) as error:
            raise ValueError(f"{path} is not a WAV file: {error}") from error
        wave: np.ndarray = np.ascontiguousarray(np.atleast_2d(samples.T), np.float32)
        if samples.dtype.kind != "f":
            wave = (wave - 128) / 128 if samples.dtype == np.uint8 else wave / np.iinfo(samples.dtype).max
        return wave, np.array(rate, self._rate_type), *map(np.array, others)

    def _labels(self, name: str) -> np.ndarray:
        if name not in self.column_names[2:]:
            return super(ListedDataset, self)._labels(name)
        return np.array([sample[self.column_names.index(name) - 1] for sample in self._samples])


class YesNoDataset(_SoundDataset):
    """Recordings whose names spell their `label`: 1 for each "yes", 0 for each "no"."""

    column_names = ("waveform", "sample_rate", "label")

    def _list(self) -> list[Sequence]:
        return [
            (path, np.array(Path(path).stem.split("_"), np.int32))
            for path in files.files_in(self.dataset_dir, (".wav",))
        ]


class LJSpeechDataset(_SoundDataset):
    """Read passages, with the transcriptions in `metadata.csv`."""

    column_names = ("waveform", "sample_rate", "transcription", "normalized_transcription")

    def _list(self) -> list[Sequence]:
        rows = files.table(self.dataset_dir / "metadata.csv", 3, "|")
        return [(self.dataset_dir / "wavs" / f"{name}.wav", text, normalized) for name, text, normalized in rows]


class SpeechCommandsDataset(_SoundDataset):
    """Single spoken words, one folder each; the training split is what the two list files leave."""

    column_names = ("waveform", "sample_rate", "label", "speaker_id", "utterance_number")

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, *args, **kwargs)
        self._parts_used = files.parts("SpeechCommandsDataset", usage, ("train", "valid", "test"))

    def _list(self) -> list[Sequence]:
        lists = {"valid": "validation_list.txt", "test": "testing_list.txt"} if len(self._parts_used) == 1 else {}
        part_of = {
            self.dataset_dir / name: part
            for part, file in lists.items()
            for name in files.entries(self.dataset_dir / file)
        }
        return [
            (path, path.parent.name, path.stem.split("_")[0], np.int32(path.stem.split("_")[-1]))
            for path in map(Path, files.files_under(self.dataset_dir, (".wav",)))
            if "_nohash_" in path.name and part_of.get(path, "train") in self._parts_used
        ]


class CMUArcticDataset(_SoundDataset):
    """Sentences read by the speaker `name`."""

    column_names = ("waveform", "sample_rate", "transcript", "utterance_id")
    _rate_type = np.uint32

    def __init__(self, dataset_dir: str, name: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, *args, **kwargs)
        self.name = name or "aew"

    def _list(self) -> list[Sequence]:
        root = self.dataset_dir / f"cmu_us_{self.name}_arctic"
        rows = (line.strip("() ").split(" ", 1) for line in files.entries(root / "etc" / "txt.done.data"))
        return [(root / "wav" / f"{name}.wav", text.strip('"'), name.split("_")[-1]) for name, text in rows]


class LibriTTSDataset(_SoundDataset):
    """Audiobook sentences, with their original and normalised texts."""

    column_names = (
        "waveform", "sample_rate", "original_text", "normalized_text", "speaker_id", "chapter_id", "utterance_id",
    )  # fmt: skip
    _rate_type = np.uint32

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, *args, **kwargs)
        splits = "dev-clean dev-other test-clean test-other train-clean-100 train-clean-360 train-other-500"
        self._parts_used = files.parts("LibriTTSDataset", usage, splits.split())

    def _list(self) -> list[Sequence]:
        folders = [folder for folder in files.subfolders(self.dataset_dir) if folder.name in self._parts_used]
        return [
            (Path(table).with_name(f"{name}.wav"), original, normalized, *map(np.uint32, name.split("_")[:2]), name)
            for folder in folders
            for table in files.files_under(folder, (".trans.tsv",))
            for name, original, normalized in files.table(table, 3, "\t")
        ]
