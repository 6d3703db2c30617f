import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import text, transforms
from mindspore.dataset.transforms import py_transforms

VOCAB = text.Vocab.from_list(["un", "##aff", "##able", "北"], ["[UNK]", "[CLS]"])
CASES = [
    (text.WhitespaceTokenizer(True), "a 北\tb ", [["a", "北", "b"], [0, 2, 6], [1, 5, 7]]),
    (text.UnicodeCharTokenizer(), "a北", ["a", "北"]),
    (text.UnicodeScriptTokenizer(), "Hi, 北京мир", ["Hi", ",", "北京", "мир"]),
    (text.RegexTokenizer(r"\s|\x{2C}", ","), "a, b", ["a", ",", "b"]),
    (text.BasicTokenizer(True), "Héllo [CLS] 北京!", ["hello", "[CLS]", "北", "京", "!"]),
    (text.BertTokenizer(VOCAB, lower_case=True), "Unaffable 北 z", ["un", "##aff", "##able", "北", "[UNK]"]),
    (text.WordpieceTokenizer(VOCAB, unknown_token=""), ["unaff", "x"], ["un", "##aff", "x"]),
    (text.PythonTokenizer(str.split), "a b", ["a", "b"]),
    (text.CaseFold(), ["Straße"], ["strasse"]),
    (text.NormalizeUTF8(), "ｗ①", "w1"),
    (text.RegexReplace(r"(\d)a", "<$1>", False), "1a 2a", "<1> 2a"),
    (text.FilterWikipediaXML(), "The [[a|Link]] {{x}} 2.", "the link two"),
    (text.Lookup(VOCAB, "[UNK]"), ["un", "z"], [2, 0]),
    (text.ToNumber(ms.int8), ["-3"], [-3]),
    (text.AddToken("x", False), [["a"], ["b"]], [["a", "x"], ["b", "x"]]),
    (text.Ngram([2, 9], ("_", 3), separator="-"), ["a", "b"], ["_-a", "a-b", ""]),
    (text.SlidingWindow(2), [1, 2, 3], [[1, 2], [2, 3]]),
    (text.Truncate(2), [1, 2, 3], [1, 2]),
    (transforms.Compose([transforms.Duplicate(), text.TruncateSequencePair(3)]), [1, 2, 3], [[1, 2], [1]]),
    (lambda x: text.to_str(text.to_bytes(x)), ["北"], ["北"]),
    (transforms.Fill(7), [1, 2], [7, 7]),
    (transforms.PadEnd([2], "pad"), ["a"], ["a", "pad"]),
    (transforms.Slice(1, slice(1, 2)), [[1, 2], [3, 4]], [[4]]),
    (transforms.Mask(transforms.Relational.GT, 1), [1, 2], [False, True]),
    (transforms.Concatenate(prepend=np.array([0])), [1], [0, 1]),
    (transforms.Unique(), [3, 1, 3], [[3, 1], [0, 1, 0], [2, 1]]),
    (transforms.OneHot(2, 0.5), [[0], [1]], [[0.75, 0.25], [0.25, 0.75]]),
    (py_transforms.Compose([py_transforms.OneHotOp(2)]), 1, [[0, 1]]),
    (py_transforms.ComposeOp([np.negative])(), 1, -1),
]


@pytest.mark.parametrize(("transform", "given", "expected"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_values(transform, given, expected):
    result = transform(np.array(given))
    assert ([part.tolist() for part in result] if isinstance(result, tuple) else result.tolist()) == expected


def test_vocabularies(tmp_path):
    vocab = text.Vocab.from_dataset(
        ds.NumpySlicesDataset(list("cabbbcd")), top_k=3, special_tokens=["_"], special_first=False
    )
    assert vocab.vocab() == {"b": 0, "c": 1, "a": 2, "_": 3}
    assert (vocab.tokens_to_ids(["a", "z"]), vocab.ids_to_tokens(1)) == ([2, -1], "c")
    with pytest.raises(RuntimeError, match="'z' is not in the vocabulary"):
        text.Lookup(vocab)("z")
    (path := tmp_path / "vectors").write_text("2 2\na 1 2\n2gram-ab 3 4\n")
    assert text.Vocab.from_file(path, " ", 2).vocab() == {"2": 0, "a": 1}
    assert text.ToVectors(text.GloVe.from_file(path), None, True)(["A", "z"]).tolist() == [[1, 2], [0, 0]]
    assert text.ToVectors(text.CharNGram.from_file(path))("ab").tolist() == [3, 4]


def test_jieba(tmp_path):
    (tmp_path / "mp").write_text("今天 10 t\n天气 9 n\n", "utf-8")
    moves = "0 -99 -99 -99\n-99 0 -99 -99\n0 -99 -99 -99\n-99 0 -99 -99\n0 -99 -99 -99\n"  # words of two characters
    (tmp_path / "hmm").write_text(moves + "很:-1,好:-1\n" * 4, "utf-8")
    mixed, by_dictionary = (
        text.JiebaTokenizer(tmp_path / "hmm", tmp_path / "mp", mode) for mode in list(text.JiebaMode)[:2]
    )
    assert mixed("今天天气很好").tolist() == ["今天", "天气", "很好"]
    assert by_dictionary.add_dict({"气很": 99})("天气很好").tolist() == ["天", "气很", "好"]


def test_sentencepiece(tmp_path):
    pytest.importorskip("sentencepiece")
    (tmp_path / "corpus").write_text("ab ba\n")
    vocab = text.SentencePieceVocab.from_file([tmp_path / "corpus"], 6, 1.0, text.SentencePieceModel.CHAR, {})
    text.SentencePieceVocab.save_model(vocab, tmp_path, "model")
    assert text.SentencePieceTokenizer(vocab, text.SPieceTokenizerOutType.STRING)("ab").tolist() == ["▁", "a", "b"]
    assert sorted(text.SentencePieceTokenizer(tmp_path / "model", text.SPieceTokenizerOutType.INT)("ab")) == [3, 4, 5]
