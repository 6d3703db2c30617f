"""Splitting text. Tokenizers give spans, (start, stop) in characters, unless they change the text."""

import itertools
import math
import re
import unicodedata
from collections.abc import Container, Iterator, Mapping
from typing import Any

Span = tuple[int, int]

_SCRIPTS = (
    "Latin Han Hiragana Katakana Hangul Bopomofo Cyrillic Greek Arabic Hebrew Armenian Georgian Devanagari Bengali "
    "Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer Mongolian Ethiopic "
    "Syriac Thaana Cherokee Yi Inherited Common"
)
SCRIPT_RUN = "|".join(rf"\p{{Script={script}}}+" for script in _SCRIPTS.split())
BERT_DELIMITERS = (
    r"[!-/:-@\[-`{-~]|\p{P}|[\u4E00-\u9FFF\u3400-\u4DBF\uF900-\uFAFF\U00020000-\U0002A6DF\U0002A700-\U0002CEAF"
    r"\U0002F800-\U0002FA1F]"
)
BERT_SPECIAL = r"\[(?:CLS|SEP|UNK|PAD|MASK|unused\d+)\]"


def pattern(source: str) -> Any:
    """A compiled regular expression that knows Unicode properties, with ICU's `\\x{...}` escapes too."""
    import regex

    try:
        return regex.compile(re.sub(r"\\x\{(\w+)\}", lambda match: rf"\U{match[1]:0>8}", source))
    except regex.error as error:
        raise ValueError(f"{source!r} is not a regular expression: {error}") from None


def split(text: str, delimiter: Any, kept: Any = None) -> Iterator[Span]:
    """The spans between matches of `delimiter`, and those matches that `kept` matches in full."""
    position = 0
    for match in delimiter.finditer(text):
        if match.start() > position:
            yield position, match.start()
        if match[0] and kept is not None and kept.fullmatch(match[0]):
            yield match.span()
        position = match.end()
    if position < len(text):
        yield position, len(text)


def byte_offsets(text: str) -> list[int]:
    """Where each character starts in UTF-8, and where the last one ends."""
    return list(itertools.accumulate((len(character.encode()) for character in text), initial=0))


def case_fold(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def word_pieces(word: str, vocabulary: Container[str], suffix_mark: str) -> list[Span] | None:
    """The longest known piece, again and again; None if some part of the word has none."""
    spans: list[Span] = []
    while (start := spans[-1][1] if spans else 0) < len(word):
        mark = suffix_mark if start else ""
        stop = next((stop for stop in range(len(word), start, -1) if mark + word[start:stop] in vocabulary), None)
        if stop is None:
            return None
        spans.append((start, stop))
    return spans


def likeliest_words(text: str, scores: Mapping[str, float], unknown_score: float, longest: int) -> list[Span]:
    """The split into dictionary words and single characters whose log-probabilities add up highest."""
    best = {len(text): (0.0, 0)}
    for start in reversed(range(len(text))):
        stops = range(start + 1, min(start + longest, len(text)) + 1)
        words = [stop for stop in stops if stop == start + 1 or text[start:stop] in scores]
        best[start] = max((scores.get(text[start:stop], unknown_score) + best[stop][0], -stop) for stop in words)
    spans: list[Span] = []
    while (start := spans[-1][1] if spans else 0) < len(text):
        spans.append((start, -best[start][1]))
    return spans


def viterbi_words(text: str, first: list[float], moves: list[list[float]], emits: list[dict[str, float]]) -> list[Span]:
    """Words from a hidden Markov model whose states are begin, end, middle and single."""
    paths: list[tuple[float, tuple[int, ...]]] = [
        (first[state] + emits[state].get(text[0], -math.inf), (state,)) for state in range(4)
    ]
    for character in text[1:]:
        steps = [max((score + moves[path[-1]][state], path) for score, path in paths) for state in range(4)]
        paths = [(score + emits[s].get(character, -math.inf), (*path, s)) for s, (score, path) in enumerate(steps)]
    states = max(paths[1], paths[3])[1]
    return list(itertools.pairwise([0, *(i + 1 for i, state in enumerate(states) if state % 2)]))


_DIGITS = dict(zip("0123456789", ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")))
_WIKI_MARKUP = (
    (r"<.*>", ""), (r"&amp;", "&"), (r"&lt;", "<"), (r"&gt;", ">"), (r"<ref[^<]*</ref>", ""), (r"<[^>]*>", ""),
    (r"\[http:[^] ]*", "["), (r"\|(thumb|left|right|\d+px)", ""), (r"\[\[image:[^\[\]]*\|", ""),
    (r"\[\[category:([^|\]]*)[^]]*\]\]", r"[[\1]]"), (r"\[\[[a-z\-]*:[^\]]*\]\]", ""), (r"\[\[[^|\]]*\|", "[["),
    (r"\{\{[^}]*\}\}", ""), (r"\{[^}]*\}", ""), (r"[\[\]]", ""), (r"&[^;]*;", " "),
)  # fmt: skip


def plain_wikipedia(line: str) -> str:
    """A line of a Wikipedia dump as lower-case letters and single spaces, with digits spelled out."""
    if "#redirect" in line.lower():
        return ""
    for markup, replacement in _WIKI_MARKUP:
        line = re.sub(markup, replacement, line)
    return " ".join(_DIGITS.get(word, word) for word in re.findall("[a-z]+|[0-9]", line.lower()))
