"""Training steps lower for accelerators, which needs none."""

import jax
import pytest

from mindspore import nn, ops
from mindspore._engine import trace

NETWORKS = {
    "convolutional": lambda: (
        nn.SequentialCell(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2, 2), nn.Flatten(), nn.Dense(8, 3)),
        ops.ones((2, 1, 4, 4)),
    ),
    "transformer": lambda: (
        nn.SequentialCell(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), nn.Flatten(), nn.Dense(12, 3)),
        ops.ones((2, 3, 4)),
    ),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_training_step_lowers(name, monkeypatch):
    modules = {}

    def lower_too(self, program, arguments, live):
        for platform in ("cuda", "tpu"):
            device = type("Device", (), {"platform": platform})
            other = type(program)(program.code, tuple(program.outputs), (), device)
            exported = jax.export.export(other.function, platforms=[platform])(*other.arguments(self.inputs))
            modules[platform] = exported.mlir_module()
        launch(self, program, arguments, live)

    net, x = NETWORKS[name]()
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params()))
    launch = trace.Trace._launch
    monkeypatch.setattr(trace.Trace, "_launch", lower_too)
    step.set_train()(x, ops.arange(2).int()).item()
    for module in modules.values():
        assert all("HIGHEST" in line for line in module.splitlines() if "stablehlo.dot_general" in line)
        assert not any("HIGHEST" in line for line in module.splitlines() if "stablehlo.convolution" in line)
    assert len(modules) == 2
