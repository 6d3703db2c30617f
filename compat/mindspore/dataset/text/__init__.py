"""Text transforms, tokenizers and vocabularies."""

from mindspore import _routes
from mindspore.dataset.text._tokenizers import (
    BasicTokenizer,
    BertTokenizer,
    JiebaMode,
    JiebaTokenizer,
    PythonTokenizer,
    RegexTokenizer,
    SentencePieceTokenizer,
    SPieceTokenizerLoadType,
    SPieceTokenizerOutType,
    UnicodeCharTokenizer,
    UnicodeScriptTokenizer,
    WhitespaceTokenizer,
    WordpieceTokenizer,
)  # fmt: skip
from mindspore.dataset.text._transforms import (
    AddToken,
    CaseFold,
    FilterWikipediaXML,
    Lookup,
    Ngram,
    NormalizeForm,
    NormalizeUTF8,
    RegexReplace,
    SlidingWindow,
    ToNumber,
    ToVectors,
    Truncate,
    TruncateSequencePair,
    to_bytes,
    to_str,
)  # fmt: skip
from mindspore.dataset.text._vocab import (
    CharNGram,
    FastText,
    GloVe,
    SentencePieceModel,
    SentencePieceVocab,
    Vectors,
    Vocab,
)

_routes.connect(__name__)
