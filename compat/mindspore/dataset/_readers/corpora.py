"""Published text corpora, each in a folder as it is distributed."""

import glob
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_choice
from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._readers import files
from mindspore.dataset._readers.listed import ListedDataset
from mindspore.dataset._readers.texts import TextFileDataset
from mindspore.dataset.samplers import Shuffle


class _Corpus(TextFileDataset):
    """A published corpus in a folder. `_pattern` gives each split's file."""

    _pattern = "{}.csv"
    _usages: Sequence[str] = ("test", "train")
    _default_usage: str | None = None

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        self.dataset_dir, self.usage = files.folder(dataset_dir), usage or self._default_usage
        parts = files.parts(type(self).__name__, self.usage, self._usages)
        patterns = [glob.escape(str(self.dataset_dir)) + "/" + self._pattern.format(part) for part in parts]
        super().__init__(patterns, *args, **kwargs)
        self.dataset_files = [path for pattern in patterns for path in files.matching(pattern)]


class _ShuffleFirstCorpus(_Corpus):
    """A corpus whose `num_parallel_workers` argument comes after the shard arguments."""

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        num_samples: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        num_parallel_workers: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(dataset_dir, usage, num_samples, num_parallel_workers, shuffle, num_shards, shard_id)


class _CsvCorpus(_Corpus):
    def _rows_in(self, path: str) -> Iterator[Row]:
        for line, fields in files.csv_rows(path):
            if len(fields) != len(self.column_names):
                raise ValueError(f"line {line} of {path} has {len(fields)} fields for the columns {self.column_names}")
            yield [np.array(field) for field in fields]


class AGNewsDataset(_CsvCorpus):
    """News articles by topic."""

    column_names = ("index", "title", "description")


class AmazonReviewDataset(_CsvCorpus):
    """Product reviews by rating."""

    column_names = ("label", "title", "content")


class DBpediaDataset(_CsvCorpus):
    """Encyclopedia abstracts by class."""

    column_names = ("class", "title", "content")


class YahooAnswersDataset(_CsvCorpus):
    """Questions and answers by topic."""

    column_names = ("class", "title", "content", "answer")


class SogouNewsDataset(_ShuffleFirstCorpus, _CsvCorpus):
    """Chinese news articles, in pinyin, by topic."""

    column_names = ("index", "title", "content")
    _usages = ("train", "test")


class YelpReviewDataset(_ShuffleFirstCorpus, _CsvCorpus):
    """Business reviews by rating."""

    column_names = ("label", "text")
    _usages = ("train", "test")


class PennTreebankDataset(_Corpus):
    """The Penn Treebank's language-modelling text, line by line."""

    _pattern, _usages = "ptb.{}.txt", ("test", "train", "valid")


class WikiTextDataset(_Corpus):
    """WikiText-2 or -103, line by line; the lines of one space that end paragraphs are kept."""

    _pattern, _usages = "wiki.{}.tokens", ("test", "train", "valid")


class EnWik9Dataset(TextFileDataset):
    """The lines of the file `enwik9`, blank ones too."""

    def __init__(self, dataset_dir: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(str(files.folder(dataset_dir) / "enwik9"), *args, **kwargs)

    def _rows_in(self, path: str) -> Iterator[Row]:
        return ((np.array(line),) for line in files.lines(path, keep_blank=True))


class SST2Dataset(_Corpus):
    """Film-review `sentence`s and, but for the test split, their `label`."""

    _pattern, _usages, _default_usage = "{}.tsv", ("dev", "test", "train"), "train"

    def get_col_names(self) -> list[str]:
        return ["sentence"] if self.usage == "test" else ["sentence", "label"]

    def _rows_in(self, path: str) -> Iterator[Row]:
        for first, second in itertools.islice(files.table(path, 2, "\t"), 1, None):
            yield [np.array(second)] if self.usage == "test" else [np.array(first), np.array(second)]


class CoNLL2000Dataset(_ShuffleFirstCorpus):
    """One row per sentence: its words, part-of-speech tags and chunk tags."""

    column_names = ("word", "pos_tag", "chunk_tag")
    _pattern = "{}.txt"

    def _rows_in(self, path: str) -> Iterator[Row]:
        for has_words, tokens in itertools.groupby(map(str.split, files.lines(path, keep_blank=True)), bool):
            if has_words:
                columns = list(zip(*tokens))
                if len(columns) < 3:
                    raise ValueError(f"{path} has a line without a word and two tags")
                yield [np.array(column) for column in columns[:3]]


class UDPOSDataset(CoNLL2000Dataset):
    """One row per sentence: its words with their universal and Stanford tags."""

    column_names = ("word", "universal", "stanford")
    _pattern, _usages = "en-ud-tag.v2.{}.txt", ("dev", "test", "train")

    def __init__(self, dataset_dir: str, usage: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, "dev" if usage == "valid" else usage, *args, **kwargs)


class SQuADDataset(_Corpus):
    """One row per question, with its answers' `text` and `answer_start`; "" and -1 (as uint32) if it has none."""

    column_names = ("context", "question", "text", "answer_start")
    _pattern, _usages = "{}-v*.json", ("dev", "train")

    def _rows_in(self, path: str) -> Iterator[Row]:
        for paragraph in (p for article in files.json_content(path)["data"] for p in article["paragraphs"]):
            for entry in paragraph["qas"]:
                answers = entry["answers"] or [{"text": "", "answer_start": 2**32 - 1}]
                texts, starts = [a["text"] for a in answers], [a["answer_start"] for a in answers]
                yield (
                    np.array(paragraph["context"]),
                    np.array(entry["question"]),
                    np.array(texts),
                    np.array(starts, np.uint32),
                )


class Multi30kDataset(TextFileDataset):
    """`text` and `translation`, from English to German unless `language_pair` is ("de", "en")."""

    column_names = ("text", "translation")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        language_pair: Sequence[str] | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        pair = check_choice(
            "Multi30kDataset", "language_pair", tuple(language_pair or ("en", "de")), (("en", "de"), ("de", "en"))
        )
        stems = {"test": "mmt16_task1_test/test", "train": "training/train", "valid": "validation/val"}
        parts = files.parts("Multi30kDataset", usage, tuple(stems))
        super().__init__([f"{files.folder(dataset_dir) / stems[part]}.{pair[0]}" for part in parts], *args, **kwargs)
        self.language_pair = pair

    def _rows_in(self, path: str) -> Iterator[Row]:
        translated = Path(path).with_suffix(f".{self.language_pair[1]}")
        return ((np.array(text), np.array(translation)) for text, translation in files.line_pairs(path, translated))


class IMDBDataset(ListedDataset):
    """Film-review `text` and int32 `label`: 1 from the folders `pos`, 0 from `neg`."""

    column_names = ("text", "label")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.dataset_dir, self._parts_used = (
            files.folder(dataset_dir),
            files.parts("IMDBDataset", usage, ("test", "train")),
        )

    def _list(self) -> list[Sequence]:
        return [
            (path, np.int32(label))
            for part in self._parts_used
            for label, mood in ((1, "pos"), (0, "neg"))
            for path in files.files_in(self.dataset_dir / part / mood)
        ]

    def _value(self, value: Any) -> np.ndarray:
        return np.array("\n".join(files.lines(value)) if isinstance(value, str) else value)
