"""msjax stands in for real MindSpore here; the script tells the sides apart by the driver's arguments."""

import pytest

SCRIPT = """
    import os, sys
    import numpy as np, mindspore as ms
    from mindspore import nn, ops

    is_target = sys.orig_argv[3] == "target"
    fault = is_target and os.environ["FAULT"]
    ms.set_seed(int(is_target))  # the weights, the shuffle and the noise would all differ

    np.random.seed(int(is_target))

    class Scale(nn.Cell):
        def construct(self, x):
            return x * (2.2 if fault == "forward" else 2)

        def bprop(self, x, out, dout):
            return (dout * (2.2 if fault == "backward" else 2),)

    class Twice(nn.Cell):
        def construct(self, a, b):
            assert a is b
            return a + b

    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.body = nn.SequentialCell(nn.Dense(4, 8), nn.BatchNorm1d(8), nn.Dropout(p=0.5))
            self.scale, self.twice, self.head = Scale(), Twice(), nn.Dense(8, 1)

        def construct(self, x):
            y = self.scale(self.body(x + ops.randn(*x.shape) + np.random.rand()))
            return self.head(self.twice(y, y))

    net = Net()
    rows = np.random.default_rng().standard_normal((32, 4), np.float32)
    data = ms.dataset.NumpySlicesDataset((rows, rows[:, :1]), shuffle=True).batch(8)
    optimizer = nn.Adam(net.trainable_params(), 0.0011 if fault == "update" else 0.001)
    ms.Model(net, nn.MSELoss(), optimizer).train(10**6, data)
    """


@pytest.mark.parametrize(
    ("fault", "status", "expected"),
    [
        ("", 0, ["All are within tolerance"]),
        ("forward", 1, ["First difference: Cell.net.scale.Scale.forward.0.output.0", "y = self.scale("]),
        ("backward", 1, ["First difference: Cell.net.scale.Scale.backward.0.output.0", "y = self.scale("]),
        ("update", 1, ["First difference: Cell.optimizer.Adam.forward.0.output.net.body.0.weight"]),
    ],
)
def test_the_first_difference_is_the_fault(run_script, stand_in_oracle, tmp_path, fault, status, expected):
    done = run_script(SCRIPT, command=["-m", "msjax", "parity", "--against", stand_in_oracle], check=False, FAULT=fault)
    assert done.returncode == status and all(text in done.stdout for text in expected), done.stdout + done.stderr
    assert "compared with itself" in done.stderr
    assert sorted(path.name for path in (tmp_path / "parity_result").iterdir()) == ["comparison.csv", "report.html"]


def test_a_failing_script_is_no_pass(run_script, stand_in_oracle):
    done = run_script("raise KeyError", command=["-m", "msjax", "parity", "--against", stand_in_oracle], check=False)
    assert done.returncode == 2 and "The reference run" in done.stderr and "KeyError" in done.stderr
