"""Transforms of strings and of sequences of tokens."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset.text._vocab import Vectors, Vocab
from mindspore.dataset.transforms._base import TensorOperation, as_array
from mindspore.dataset.transforms._general import numpy_dtype
from msjax.data import tokenize


def to_str(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """An array of bytes as one of strings."""
    return (
        array if check_type("to_str", "array", array, np.ndarray).dtype.kind == "U" else np.char.decode(array, encoding)
    )


def to_bytes(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """An array of strings as one of bytes."""
    return (
        array
        if check_type("to_bytes", "array", array, np.ndarray).dtype.kind == "S"
        else np.char.encode(array, encoding)
    )


class TextOperation(TensorOperation):
    """A transform of strings."""

    def _accept(self, value: Any) -> np.ndarray:
        array = as_array(value)
        if array.size and array.dtype.kind not in "SU":
            raise ValueError(f"the input must be strings, but is {array.dtype}")
        return to_str(array) if array.size else array.astype(str)


class _EachString(TextOperation):
    def _change(self, text: str) -> str:
        raise NotImplementedError

    def _apply(self, texts: np.ndarray) -> np.ndarray:
        return np.array([self._change(text) for text in texts.ravel().tolist()], str).reshape(texts.shape)


class CaseFold(_EachString):
    """Fold case, as for comparing without regard to it."""

    def _change(self, text: str) -> str:
        return tokenize.case_fold(text)


class NormalizeForm(IntEnum):
    """Unicode's normal forms."""

    NONE = 0
    NFC = 1
    NFKC = 2
    NFD = 3
    NFKD = 4


def normalized(text: str, form: Any) -> str:
    return unicodedata.normalize(form.name, text) if form else text


class NormalizeUTF8(_EachString):
    """Bring text to a normal form."""

    def __init__(self, normalize_form: NormalizeForm = NormalizeForm.NFKC) -> None:
        self.normalize_form = check_type("NormalizeUTF8", "normalize_form", normalize_form, NormalizeForm)

    def _change(self, text: str) -> str:
        return normalized(text, self.normalize_form)


class RegexReplace(_EachString):
    """Replace the first or every match; `$1` in `replace` stands for a group."""

    def __init__(self, pattern: str, replace: str, replace_all: bool = True) -> None:
        self._pattern = tokenize.pattern(pattern)
        self._template = re.sub(
            r"\\(.)|\$(\d)", lambda m: rf"\g<{m[2]}>" if m[2] else m[1].replace("\\", r"\\"), replace
        )
        self.replace_all = check_bool("RegexReplace", "replace_all", replace_all)

    def _change(self, text: str) -> str:
        return self._pattern.sub(self._template, text, count=int(not self.replace_all))


class FilterWikipediaXML(_EachString):
    """Reduce a Wikipedia dump's lines to lower-case letters and single spaces."""

    def _change(self, text: str) -> str:
        return tokenize.plain_wikipedia(text)


class Lookup(TextOperation):
    """Replace tokens with their ids. An unknown one gets `unknown_token`'s, or else is an error."""

    def __init__(self, vocab: Vocab, unknown_token: str | None = None, data_type: Any = mstype.int32) -> None:
        self._ids, self.data_type = check_type("Lookup", "vocab", vocab, Vocab).vocab(), numpy_dtype(data_type)
        if unknown_token is not None and unknown_token not in self._ids:
            raise RuntimeError(f"For 'Lookup', the unknown token {unknown_token!r} is not in the vocabulary.")
        self._unknown = None if unknown_token is None else self._ids[unknown_token]

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        ids = [self._ids.get(token, self._unknown) for token in tokens.ravel().tolist()]
        if None in ids:
            raise ValueError(
                f"'{tokens.flat[ids.index(None)]}' is not in the vocabulary, and no 'unknown_token' is set"
            )
        return np.array(ids, self.data_type).reshape(tokens.shape)


class ToNumber(TextOperation):
    """Parse strings as numbers."""

    def __init__(self, data_type: Any) -> None:
        self.data_type = numpy_dtype(data_type)
        if self.data_type.kind not in "iuf":
            raise TypeError(f"For 'ToNumber', 'data_type' must be a number type, but got {data_type}.")

    def _apply(self, texts: np.ndarray) -> np.ndarray:
        try:
            return texts.astype(self.data_type)
        except OverflowError as error:
            raise ValueError(str(error)) from None


class ToVectors(TextOperation):
    """Replace tokens with their vectors; an unknown one gets `unk_init`, or else zeros."""

    def __init__(
        self, vectors: Vectors, unk_init: Sequence[float] | None = None, lower_case_backup: bool = False
    ) -> None:
        self.vectors, self.lower_case_backup = check_type("ToVectors", "vectors", vectors, Vectors), lower_case_backup
        self._unknown = np.array(unk_init or [0] * vectors.dim, np.float32)
        if len(self._unknown) != vectors.dim:
            raise ValueError(f"For 'ToVectors', 'unk_init' must have {vectors.dim} values.")

    def _vector(self, token: str) -> np.ndarray:
        found = map(self.vectors._find, (token, token.lower())[: 1 + self.lower_case_backup])
        return next((vector for vector in found if vector is not None), self._unknown)

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        vectors = np.array([self._vector(token) for token in tokens.ravel().tolist()])
        return vectors[0] if len(vectors) == 1 else vectors


class AddToken(TextOperation):
    """Put `token` at the beginning or the end of each sequence."""

    def __init__(self, token: str, begin: bool = True) -> None:
        self.token, self.begin = check_type("AddToken", "token", token, str), check_bool("AddToken", "begin", begin)

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        added = np.full((*tokens.shape[:-1], 1), self.token)
        return np.concatenate([added, tokens] if self.begin else [tokens, added], axis=-1)


class Ngram(TextOperation):
    """The n-grams for each `n`. A pad is (token, count), of which at most n - 1 are used."""

    def __init__(
        self,
        n: int | Sequence[int],
        left_pad: tuple[str, int] = ("", 0),
        right_pad: tuple[str, int] = ("", 0),
        separator: str = " ",
    ) -> None:
        self.ngrams = [check_int("Ngram", "n", size, 1) for size in (n if isinstance(n, Sequence) else [n])]
        self.left_pad, self.right_pad, self.separator = left_pad, right_pad, separator

    def _apply(self, tokens: np.ndarray) -> np.ndarray:
        if tokens.ndim != 1:
            raise ValueError(f"the input must be 1-D, but has shape {tokens.shape}")
        grams: list[str] = []
        for n in self.ngrams:
            left, right = ([token] * min(count, n - 1) for token, count in (self.left_pad, self.right_pad))
            words = [*left, *tokens.tolist(), *right]
            grams += [self.separator.join(words[i : i + n]) for i in range(len(words) - n + 1)] or [""]
        return np.array(grams)


class SlidingWindow(TensorOperation):
    """Every run of `width` elements of a vector, one per row."""

    def __init__(self, width: int, axis: int = 0) -> None:
        self.width, self.axis = (
            check_int("SlidingWindow", "width", width, 1),
            check_int("SlidingWindow", "axis", axis, -1, 0),
        )

    def _apply(self, values: np.ndarray) -> np.ndarray:
        if values.ndim != 1:
            raise ValueError(f"the input must be 1-D, but has shape {values.shape}")
        return (
            values[:0]
            if len(values) < self.width
            else np.lib.stride_tricks.sliding_window_view(values, self.width).copy()
        )


class Truncate(TensorOperation):
    """Keep at most `max_seq_len` elements of each sequence."""

    def __init__(self, max_seq_len: int) -> None:
        self.max_seq_len = check_int("Truncate", "max_seq_len", max_seq_len, 1)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        if values.ndim not in (1, 2):
            raise ValueError(f"the input must be 1-D or 2-D, but has shape {values.shape}")
        return values[..., : self.max_seq_len]


class TruncateSequencePair(TensorOperation):
    """Shorten the longer of two sequences until together they have at most `max_length` elements."""

    def __init__(self, max_length: int) -> None:
        self.max_length = check_int("TruncateSequencePair", "max_length", max_length, 0)

    def _run(self, inputs: Sequence) -> Sequence:
        first, second = map(as_array, inputs)
        first = first[: max(self.max_length - len(second), -(-self.max_length // 2))]
        return first, second[: self.max_length - len(first)]
