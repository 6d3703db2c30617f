"""Summaries, profiling and gradient accumulation."""

import io
import json
import struct

import jax
import numpy as np
import pytest
from mindspore.profiler.profiling import Profiler
from PIL import Image
from tensorboardX.proto.event_pb2 import Event

import mindspore as ms
from mindspore import Parameter, Tensor, boost, nn, ops, profiler
from mindspore.boost.grad_accumulation import gradient_accumulation_op, gradient_clear_op
from mindspore.train.callback import SummaryCollector


def recorded(folder):
    """`{tag: {step: value}}` from every event file in `folder`."""
    found = {}
    for path in folder.glob("*tfevents*"):
        stream = io.BytesIO(path.read_bytes())
        while header := stream.read(12):
            event = Event.FromString(stream.read(struct.unpack("<QI", header)[0] + 4)[:-4])
            for value in event.summary.value:
                found.setdefault(value.tag, {})[event.step] = value
    return found


def test_a_record_writes_what_the_operators_noted(tmp_path):
    weight = Parameter(Tensor([1.0, 2.0, np.nan]))
    ops.ScalarSummary()("unheard", weight[0])
    with ms.SummaryRecord(str(tmp_path), export_options={"tensor_format": "npy"}) as record:
        ops.TensorSummary()("a/b", weight)
        ops.TensorSummary()("a_b", -weight)
        ops.HistogramSummary()("spread", weight)
        ops.ImageSummary()("picture", Tensor([[[[-2.0, 2.0]]]]))
        ms.grad(lambda x: ops.ScalarSummary()("square", x * x) or x)(Tensor(3.0))
        weight.set_data(ops.zeros(3))
        assert record.record(7)
    assert not record.record(8)
    found = {tag: steps[7] for tag, steps in recorded(tmp_path).items()}
    assert set(found) == {"a/b", "a_b", "spread", "picture", "square"}
    assert (found["square"].simple_value, found["spread"].histo.sum) == (9, 3)
    pixels = np.asarray(Image.open(io.BytesIO(found["picture"].image.encoded_image_string)))
    assert pixels[0, :, 0].tolist() == [0, 255]
    np.testing.assert_array_equal(np.frombuffer(found["a/b"].tensor.tensor_content), [1, 2, np.nan])
    assert sorted(np.load(path)[0] for path in tmp_path.glob("export_*/tensor/a_b*_7.npy")) == [-1, 1]


def test_a_record_refuses_bad_values_and_keeps_to_its_size(tmp_path):
    with ms.SummaryRecord(str(tmp_path), max_file_size=200, raise_exception=True) as record:
        with pytest.raises(ValueError, match="shape"):
            record.add_value("scalar", "loss", ops.ones(2))
        record.add_value("tensor", "large", ops.ones(100))
        with pytest.raises(RuntimeError, match="max_file_size"):
            record.record(1)
    assert not recorded(tmp_path)


def test_the_collector_records_training_and_evaluation(tmp_path):
    columns = (np.ones((10, 1, 2, 2), np.float32), np.ones((10, 1), np.float32))
    data = ms.dataset.NumpySlicesDataset(columns, shuffle=False).batch(2)
    net = nn.SequentialCell(nn.Flatten(), nn.Dense(4, 1, "zeros", "zeros"))
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.01), {"mae"})
    options = {"collect_specified_data": {"histogram_regular": ".*bias"}, "custom_lineage_data": {"version": 2}}
    model.train(1, data, SummaryCollector(str(tmp_path), 2, **options))
    metrics = model.eval(data, SummaryCollector(str(tmp_path)))
    found = recorded(tmp_path)
    assert {tag.split("/")[0] for tag in found} == {"loss", "input_data", "1.bias", "mae", "version"}
    losses = {step: value.simple_value for step, value in found["loss/auto"].items()}
    assert losses == pytest.approx({step: 0.81 ** (step - 1) for step in (1, 2, 4)})
    assert found["mae/eval"][0].simple_value == pytest.approx(metrics["mae"])


def traced_names(folder):
    traces = [jax.profiler.ProfileData.from_file(str(path)) for path in folder.rglob("*.xplane.pb")]
    return {event.name for trace in traces for plane in trace.planes for line in plane.lines for event in line.events}


def test_the_profiler_traces_from_its_start_to_analyse(tmp_path):
    run = Profiler(output_path=str(tmp_path), start_profile=False, profile_memory=True)
    profiler.mstx.mark("too early")
    run.start()
    run.add_metadata_json("sizes", "[1, 2]")
    profiler.mstx.range_end(profiler.mstx.range_start("inside"))
    run.analyse()
    assert traced_names(tmp_path) & {"too early", "inside"} == {"inside"}
    assert json.loads((tmp_path / "profiler_metadata.json").read_text()) == {"sizes": [1, 2]}
    assert list(tmp_path.glob("memory_*.prof"))


def test_a_schedule_picks_the_steps(tmp_path):
    steps = profiler.schedule(skip_first=1, wait=1, warmup=1, active=2, repeat=2)
    config = profiler._ExperimentalConfig(profiler.ProfilerLevel.Level1, mstx=True)
    handler = profiler.tensorboard_trace_handler(str(tmp_path))
    with profiler.profile(schedule=steps, on_trace_ready=handler, experimental_config=config) as run:
        for step in range(14):
            profiler.mstx.mark(f"step {step}")
            run.step()
    assert {name for name in traced_names(tmp_path) if name.startswith("step ")} == {f"step {n}" for n in (3, 4, 7, 8)}


def test_accumulated_gradients_update_once_with_their_mean():
    weight = Parameter(Tensor([1.0]), name="weight")
    accumulate, seen = boost.GradientAccumulation(2, nn.SGD([weight], 1.0)), []
    for gradient in (1.0, 3.0, 5.0, 7.0):
        accumulate(Tensor(0.0), (Tensor([gradient]),))
        seen.append(weight.item())
    assert seen == [1, -1, -1, -7]
    ops.HyperMap()(ops.partial(gradient_accumulation_op, 2), (weight,), (Tensor([4.0]),))
    assert weight.item() == -5
    ops.HyperMap()(ops.partial(gradient_clear_op), (weight,))
    assert weight.item() == 0
