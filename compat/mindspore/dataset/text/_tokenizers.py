"""Tokenizers. With `with_offsets`, they also give each token's start and end in UTF-8 bytes."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset._readers import files
from mindspore.dataset.text._transforms import NormalizeForm, TextOperation, normalized, to_str
from mindspore.dataset.text._vocab import SentencePieceVocab, Vocab
from mindspore.dataset.transforms._base import as_array
from msjax.data import tokenize
from msjax.data.tokenize import Span

Token = tuple[str, int, int]


class _Tokenizer(TextOperation):
    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = check_bool(type(self).__name__, "with_offsets", with_offsets)

    def _spans(self, text: str) -> Iterable[Span]:
        raise NotImplementedError

    def _tokens(self, text: str) -> Iterator[Token]:
        offsets = tokenize.byte_offsets(text) if self.with_offsets else range(len(text) + 1)
        return ((text[start:stop], offsets[start], offsets[stop]) for start, stop in self._spans(text))

    def _all_tokens(self, texts: np.ndarray) -> Iterable[Token]:
        if texts.ndim:
            raise ValueError(f"the input must be one string, but has shape {texts.shape}")
        return self._tokens(texts.item())

    def _run(self, inputs: Sequence) -> Sequence:
        tokens, *offsets = zip(*list(self._all_tokens(self._accept(inputs[0]))) or [("", 0, 0)])
        return [np.array(tokens), *(np.array(column, np.uint32) for column in offsets if self.with_offsets)]


class WhitespaceTokenizer(_Tokenizer):
    """Split at white space."""

    def _spans(self, text: str) -> Iterable[Span]:
        return (match.span() for match in re.finditer(r"\S+", text))


class UnicodeCharTokenizer(_Tokenizer):
    """Split into characters."""

    def _spans(self, text: str) -> Iterable[Span]:
        return itertools.pairwise(range(len(text) + 1))


class UnicodeScriptTokenizer(_Tokenizer):
    """Split where the script changes, and at white space unless it is kept."""

    def __init__(self, keep_whitespace: bool = False, with_offsets: bool = False) -> None:
        super().__init__(with_offsets)
        self.keep_whitespace, self._run_of_script = keep_whitespace, tokenize.pattern(tokenize.SCRIPT_RUN)

    def _spans(self, text: str) -> Iterator[Span]:
        for start, stop in tokenize.split(text, self._run_of_script, self._run_of_script):
            runs = re.compile(r"\S+|\s+" if self.keep_whitespace else r"\S+")
            yield from (match.span() for match in runs.finditer(text, start, stop))


class RegexTokenizer(_Tokenizer):
    """Split at matches of `delim_pattern`; those that `keep_delim_pattern` matches are tokens too."""

    def __init__(self, delim_pattern: str, keep_delim_pattern: str = "", with_offsets: bool = False) -> None:
        super().__init__(with_offsets)
        self._delimiter, self._kept = tokenize.pattern(delim_pattern), tokenize.pattern(keep_delim_pattern)

    def _spans(self, text: str) -> Iterable[Span]:
        return tokenize.split(text, self._delimiter, self._kept)


class BasicTokenizer(RegexTokenizer):
    """BERT's first step: split at white space, punctuation and CJK characters. `lower_case` also strips accents."""

    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        kept = f"{tokenize.BERT_SPECIAL}|" * preserve_unused_token + tokenize.BERT_DELIMITERS
        super().__init__(rf"{kept}|\s+", kept + r"|\s+" * keep_whitespace, with_offsets)
        self.lower_case, self.preserve_unused_token = lower_case, preserve_unused_token
        self.normalization_form = check_type(
            type(self).__name__, "normalization_form", normalization_form, NormalizeForm
        )
        self._accents, self._controls = tokenize.pattern(r"\p{Mn}"), tokenize.pattern(r"\p{Cc}|\p{Cf}")

    def _tokens(self, text: str) -> Iterator[Token]:
        if self.lower_case:
            parts = re.split(f"({tokenize.BERT_SPECIAL})", text) if self.preserve_unused_token else [text]
            folded = "".join(part if i % 2 else tokenize.case_fold(part) for i, part in enumerate(parts))
            text = self._accents.sub("", unicodedata.normalize("NFD", folded))
        else:
            text = normalized(text, self.normalization_form)
        return super()._tokens(self._controls.sub(" ", text))


class WordpieceTokenizer(_Tokenizer):
    """Split words into the longest pieces in `vocab`. A word that cannot be split becomes `unknown_token`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self._known = check_type(type(self).__name__, "vocab", vocab, Vocab).vocab()
        self.max_bytes_per_token = check_int(type(self).__name__, "max_bytes_per_token", max_bytes_per_token, 0)
        self.suffix_indicator, self.unknown_token = suffix_indicator, unknown_token

    def _pieces(self, word: str, base: int) -> list[Token]:
        offsets = tokenize.byte_offsets(word)
        too_long = offsets[-1] > self.max_bytes_per_token
        spans = None if too_long else tokenize.word_pieces(word, self._known, self.suffix_indicator)
        if spans is None:
            return [(self.unknown_token or word, base, base + offsets[-1])]
        return [(self.suffix_indicator * (a > 0) + word[a:b], base + offsets[a], base + offsets[b]) for a, b in spans]

    def _all_tokens(self, texts: np.ndarray) -> Iterable[Token]:
        return (piece for word in texts.ravel().tolist() for piece in self._pieces(word, 0))


class BertTokenizer(WordpieceTokenizer):
    """`BasicTokenizer`, then `WordpieceTokenizer`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(vocab, suffix_indicator, max_bytes_per_token, unknown_token, with_offsets)
        self._basic = BasicTokenizer(
            lower_case, keep_whitespace, normalization_form, preserve_unused_token, with_offsets
        )

    def _all_tokens(self, texts: np.ndarray) -> Iterable[Token]:
        return (piece for word, start, _ in self._basic._all_tokens(texts) for piece in self._pieces(word, start))


class PythonTokenizer:
    """Split with a function from a string to a list of strings."""

    def __init__(self, tokenizer: Callable[[str], Sequence[str]]) -> None:
        if not callable(tokenizer):
            raise TypeError("For 'PythonTokenizer', 'tokenizer' must be callable.")
        self.tokenizer = tokenizer

    def __call__(self, in_array: np.ndarray) -> np.ndarray:
        return np.array(self.tokenizer(to_str(as_array(in_array)).item()), str)


class JiebaMode(IntEnum):
    """Split by the dictionary (MP), by the hidden Markov model (HMM), or by the model where the dictionary fails."""

    MIX = 0
    MP = 1
    HMM = 2


class JiebaTokenizer(_Tokenizer):
    """Split Chinese text, with the model and dictionary files of cppjieba."""

    def __init__(
        self, hmm_path: str, mp_path: str, mode: JiebaMode = JiebaMode.MIX, with_offsets: bool = False
    ) -> None:
        super().__init__(with_offsets)
        self.mode = check_type("JiebaTokenizer", "mode", mode, JiebaMode)
        model = [line.strip() for line in files.lines(files.file(hmm_path)) if line.strip()[:1] not in "#"]
        self._first, *self._moves = ([float(number) for number in line.split()] for line in model[:5])
        self._emits = [
            {e.rpartition(":")[0]: float(e.rpartition(":")[2]) for e in line.split(",")} for line in model[5:]
        ]
        counts = {word: float(count) for word, count, *_ in files.table(files.file(mp_path), 2, more=True)}
        self._total = sum(counts.values())
        self._scores = {word: math.log(count / self._total) for word, count in counts.items()}
        ranked = sorted(self._scores.values())
        self._lowest, self._median, self._longest = ranked[0], ranked[len(ranked) // 2], max(map(len, counts))

    def add_word(self, word: str, freq: int | None = None) -> "JiebaTokenizer":
        self._scores[word] = math.log(freq / self._total) if freq else self._median
        self._longest = max(self._longest, len(word))
        return self

    def add_dict(self, user_dict: dict[str, int] | str) -> "JiebaTokenizer":
        """Add words from a dict of counts, or from a file with a word and perhaps its count on each line."""
        entries = user_dict.items() if isinstance(user_dict, dict) else files.table(files.file(user_dict), 1, more=True)
        for word, *count in entries:
            self.add_word(str(word), int(count[0]) if count else None)  # type: ignore[call-overload]
        return self

    def _by_model(self, text: str) -> Iterator[str]:
        for match in re.finditer(r"([^\x00-\x7f]+)|[A-Za-z][A-Za-z0-9]*|[0-9][0-9.]*|.", text, re.DOTALL):
            spans = (
                tokenize.viterbi_words(match[0], self._first, self._moves, self._emits)
                if match[1]
                else [(0, len(match[0]))]
            )
            yield from (match[0][start:stop] for start, stop in spans)

    def _words(self, text: str) -> Iterator[str]:
        if self.mode == JiebaMode.HMM:
            yield from self._by_model(text)
            return
        words = [text[a:b] for a, b in tokenize.likeliest_words(text, self._scores, self._lowest, self._longest)]
        for is_single, run in itertools.groupby(words, lambda word: len(word) == 1 and self.mode == JiebaMode.MIX):
            group = list(run)
            yield from self._by_model("".join(group)) if is_single else group

    def _spans(self, text: str) -> Iterable[Span]:
        words = (word for part in re.split("([ \t\n，。])", text) for word in self._words(part))
        return itertools.pairwise(itertools.accumulate(map(len, words), initial=0))


class SPieceTokenizerOutType(IntEnum):
    """Whether `SentencePieceTokenizer` gives pieces or their ids."""

    STRING = 0
    INT = 1


class SPieceTokenizerLoadType(IntEnum):
    """Where a SentencePiece model comes from."""

    FILE = 0
    MODEL = 1


class SentencePieceTokenizer(TextOperation):
    """Split with a `SentencePieceVocab` or a model file; needs the `sentencepiece` package."""

    def __init__(self, mode: SentencePieceVocab | str, out_type: SPieceTokenizerOutType) -> None:
        import sentencepiece

        self.out_type = check_type("SentencePieceTokenizer", "out_type", out_type, SPieceTokenizerOutType)
        model = mode.model_proto if isinstance(mode, SentencePieceVocab) else files.file(mode).read_bytes()
        self._processor: Any = sentencepiece.SentencePieceProcessor(model_proto=model)

    def _apply(self, text: np.ndarray) -> np.ndarray:
        if self.out_type == SPieceTokenizerOutType.INT:
            return np.array(self._processor.encode(text.item()), np.int32)
        return np.array(self._processor.encode(text.item(), out_type=str), str)
