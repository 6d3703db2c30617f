"""A loop whose shapes keep changing is interpreted, with the results that compiling gives."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import nn, ops
from mindspore._engine import program


class Text(nn.Cell):
    def __init__(self):
        super().__init__()
        self.words, self.recurrent = nn.Embedding(9, 4), nn.LSTM(4, 2, bidirectional=True, batch_first=True)
        self.attention = nn.TransformerEncoderLayer(4, 2, 8, 0.2, "gelu", batch_first=True)
        self.conv = nn.Conv1d(4, 4, 3)

    def construct(self, tokens):
        x = self.attention(self.recurrent(self.words(tokens))[0])
        x = ops.pad(self.conv(x.swapaxes(1, 2)), (2, -1))[:, ::-1, ::2] ** 3
        x[0, 1:] = x.half().float().sigmoid()[1, 1:] * (tokens[:, 0] // 2 % 3).sum()
        x = ops.stack(ops.unstack(x, 2)[::-1], 1).cumsum(1) + x.argmax(1).max() + (x * 9).int().amin()
        return ops.cross_entropy(x.mean(1), tokens[:, 0] % 4)


def test_interpreting_and_compiling_agree(monkeypatch):
    results = []
    for churning in (False, True):
        monkeypatch.setattr(program, "is_churning", lambda *_, churning=churning: churning)
        program.program_for.cache_clear()
        ms.set_seed(0)
        net = Text().set_train()
        loss, gradients = ms.value_and_grad(net, None, net.trainable_params())(ops.randint(0, 9, (2, 5)))
        results.append([found.asnumpy() for found in (loss, *gradients)])
        assert isinstance(loss._value.array, np.ndarray) == churning
    program.program_for.cache_clear()
    for compiled, interpreted in zip(*results):
        np.testing.assert_allclose(interpreted, compiled, rtol=1e-3, atol=1e-5)


def test_the_user_is_told_once_and_few_programs_are_compiled(capsys, monkeypatch):
    compiled, step = [], program.Program._step
    monkeypatch.setattr(program.Program, "_step", lambda *args: (compiled.append(1), step(*args))[1])
    for length in range(101, 131):
        assert (ms.Tensor(np.ones(length, np.float32)).tanh() * 2).sum().item() == pytest.approx(
            length * 2 * np.tanh(1)
        )
    message = capsys.readouterr().err
    assert message.count("keeps needing") == 1 and "test_changing_shapes.py, line" in message
    assert "'tanh' changes, from shape (109,) to (110,)" in message
    assert len(compiled) == 3


def test_a_sweep_with_several_steps_for_each_shape_is_compiled(capsys):
    for length in range(201, 213):
        for _ in range(2):
            total = ms.Tensor(np.ones(length, np.float32)).sin().sum()
            assert total.item() == pytest.approx(length * np.sin(1)) and not isinstance(total._value.array, np.ndarray)
    assert not capsys.readouterr().err


def test_a_bad_index_still_raises_when_interpreted(monkeypatch):
    monkeypatch.setattr(program, "is_churning", lambda *_: True)
    with pytest.raises(IndexError, match="index 77"):
        ops.ones((37, 2))[ms.Tensor([1, 76]) + 1].asnumpy()
