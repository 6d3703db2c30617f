"""Vocabularies and pretrained word vectors."""

from __future__ import annotations

import collections
import io
import itertools
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

import numpy as np

from mindspore._checks import check_int, check_type
from mindspore.dataset._readers import files


def _strings(dataset: Any, columns: Any) -> Iterable[str]:
    for row in dataset.create_tuple_iterator(columns or None, num_epochs=1, output_numpy=True):
        for value in row:
            if value.dtype.kind != "U":
                raise RuntimeError(f"A vocabulary is built from columns of strings, but one holds {value.dtype}.")
            yield from value.ravel().tolist()


class Vocab:
    """Tokens and their ids. Make one with a `from_` method."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._tokens: dict[int, str] = {}

    @classmethod
    def from_dict(cls, word_dict: dict[str, int]) -> Self:
        vocab = cls()
        for word, number in check_type("Vocab", "word_dict", word_dict, dict).items():
            vocab._ids[check_type("Vocab", "each word", word, str)] = check_int("Vocab", "each id", number, 0)
        vocab._tokens = {number: word for word, number in vocab._ids.items()}
        return vocab

    @classmethod
    def from_list(
        cls, word_list: list[str], special_tokens: list[str] | None = None, special_first: bool = True
    ) -> Self:
        specials = special_tokens or []
        words = [*specials, *word_list] if special_first else [*word_list, *specials]
        if repeated := [word for word, count in collections.Counter(words).items() if count > 1]:
            raise ValueError(f"A vocabulary's tokens must be distinct, but {repeated[:5]} repeat.")
        return cls.from_dict({word: number for number, word in enumerate(words)})

    @classmethod
    def from_file(
        cls,
        file_path: str,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: list[str] | None = None,
        special_first: bool = True,
    ) -> Self:
        """One token from each of the first `vocab_size` lines: the whole line, or what comes before `delimiter`."""
        lines = itertools.islice(
            files.lines(files.file(file_path), keep_blank=True), None if vocab_size == -1 else vocab_size
        )
        return cls.from_list(
            [line.split(delimiter)[0] if delimiter else line for line in lines], special_tokens, special_first
        )

    @classmethod
    def from_dataset(
        cls,
        dataset: Any,
        columns: Any = None,
        freq_range: Sequence[int | None] | None = None,
        top_k: int | None = None,
        special_tokens: list[str] | None = None,
        special_first: bool = True,
    ) -> Self:
        """The `top_k` commonest tokens whose counts lie in `freq_range`; ties go by alphabet."""
        counts, (fewest, most) = collections.Counter(_strings(dataset, columns)), freq_range or (None, None)
        words = [word for word, count in counts.items() if (fewest or 0) <= count <= (most or count)]
        words = sorted(set(words) - set(special_tokens or ()), key=lambda word: (-counts[word], word))
        return cls.from_list(words[:top_k], special_tokens, special_first)

    def vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def tokens_to_ids(self, tokens: Any) -> Any:
        """One id, or a list for several tokens; -1 for an unknown one."""
        ids = [self._ids.get(token, -1) for token in ([tokens] if isinstance(tokens, str) else np.ravel(tokens))]
        return ids[0] if len(ids) == 1 else ids

    def ids_to_tokens(self, ids: Any) -> Any:
        """One token, or a list for several ids; "" for an unknown one."""
        tokens = [self._tokens.get(number, "") for number in np.ravel(ids).tolist()]
        return tokens[0] if len(tokens) == 1 else tokens


class SentencePieceModel(IntEnum):
    """How SentencePiece finds its pieces."""

    UNIGRAM = 0
    BPE = 1
    CHAR = 2
    WORD = 3


class SentencePieceVocab:
    """A trained SentencePiece model; needs the `sentencepiece` package."""

    def __init__(self, model_proto: bytes) -> None:
        self.model_proto = model_proto

    @classmethod
    def _train(
        cls, sentences: Iterable[str], size: int, coverage: float, kind: SentencePieceModel, params: dict
    ) -> Self:
        import sentencepiece

        options: dict[str, Any] = {"minloglevel": 2} | {key.lstrip("-"): value for key, value in params.items()}
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences), model_writer=model, vocab_size=size, character_coverage=coverage,
            model_type=kind.name.lower(), **options,
        )  # fmt: skip
        return cls(model.getvalue())

    @classmethod
    def from_dataset(
        cls,
        dataset: Any,
        col_names: list[str],
        vocab_size: int,
        character_coverage: float,
        model_type: SentencePieceModel,
        params: dict,
    ) -> Self:
        return cls._train(_strings(dataset, col_names), vocab_size, character_coverage, model_type, params)

    @classmethod
    def from_file(
        cls,
        file_path: list[str],
        vocab_size: int,
        character_coverage: float,
        model_type: SentencePieceModel,
        params: dict,
    ) -> Self:
        sentences = itertools.chain.from_iterable(map(files.lines, files.matching(file_path)))
        return cls._train(sentences, vocab_size, character_coverage, model_type, params)

    @classmethod
    def save_model(cls, vocab: SentencePieceVocab, path: str, filename: str) -> None:
        Path(path, filename).write_bytes(vocab.model_proto)


class Vectors:
    """Word vectors from a text file with a word and its numbers on each line, perhaps after a header of two counts."""

    def __init__(self, table: dict[str, np.ndarray]) -> None:
        self._table, self.dim = table, len(next(iter(table.values())))

    @classmethod
    def from_file(cls, file_path: str, max_vectors: int | None = None) -> Self:
        rows = (line.rstrip().split(" ") for line in files.lines(files.file(file_path)))
        table: dict[str, np.ndarray] = {}
        try:
            for word, *numbers in itertools.islice((row for row in rows if len(row) > 2), max_vectors or None):
                table.setdefault(word, np.array(numbers, np.float32))
        except ValueError as error:
            raise RuntimeError(f"{file_path} is not a file of word vectors: {error}") from error
        if len({len(vector) for vector in table.values()}) != 1:
            raise RuntimeError(f"{file_path} must hold vectors, all of one length.")
        return cls(table)

    def _find(self, token: str) -> np.ndarray | None:
        return self._table.get(token)


class GloVe(Vectors):
    """GloVe's vectors."""


class FastText(Vectors):
    """fastText's vectors, from a `.vec` file."""


class CharNGram(Vectors):
    """A word's vector is the mean of those of its character 2-, 3- and 4-grams."""

    def _find(self, token: str) -> np.ndarray | None:
        marks = ["#BEGIN#", *token, "#END#"]
        grams = (f"{n}gram-{''.join(marks[i : i + n])}" for n in (2, 3, 4) for i in range(len(marks) - n + 1))
        known = [self._table[gram] for gram in grams if gram in self._table]
        return np.mean(known, axis=0) if known else None
