"""Model, its callbacks, and the wrapper cells."""

import os
import signal

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, train
from mindspore import dataset as ds
from mindspore._engine import local

X = np.random.default_rng(0).standard_normal((12, 3)).astype(np.float32)
Y = X @ np.float32([[1], [-2], [0.5]])


def data():
    return ds.NumpySlicesDataset((X, Y), shuffle=False).batch(4)


def parts(rate=0.1):
    net = nn.Dense(3, 1, "zeros", has_bias=False)
    return net, nn.MSELoss(), nn.SGD(net.trainable_params(), rate)


def model(rate=0.1, **options):
    return ms.Model(*parts(rate), metrics={"mae"}, **options)


def weights(trained):
    return trained.predict_network.weight.asnumpy()


def descend(steps):
    weight = np.zeros((1, 3))
    for rows in np.resize(np.arange(12), (steps, 4)):
        weight -= 0.1 * 2 * (X[rows] @ weight.T - Y[rows]).T @ X[rows] / 4
    return weight


def step_log(log):
    return train.LambdaCallback(on_train_step_end=lambda run: log.append(run.original_args().cur_step_num))


@pytest.fixture
def gpu_target():
    yield lambda mode: ms.set_context(device_target="GPU", mode=mode)
    ms.set_context(device_target="CPU", mode=ms.PYNATIVE_MODE)


@pytest.mark.parametrize("sinking", [False, True])
def test_train_eval_predict(sinking):
    trained, steps = model(), []
    trained.train(2, data(), step_log(steps), sinking)
    assert steps == [1, 2, 3, 4, 5, 6]
    np.testing.assert_allclose(weights(trained), descend(6), atol=1e-5)
    np.testing.assert_allclose(trained.predict(Tensor(X)).asnumpy(), X @ descend(6).T, atol=1e-5)
    assert trained.eval(data(), dataset_sink_mode=sinking) == {
        "mae": pytest.approx(abs(X @ descend(6).T - Y).mean(), 1e-4)
    }


@pytest.mark.parametrize(("mode", "expected"), [(ms.GRAPH_MODE, [2, 4]), (ms.PYNATIVE_MODE, [1, 2, 3, 4])])
def test_sink_size_runs_across_epochs(gpu_target, mode, expected):
    gpu_target(mode)
    trained, steps = model(), []
    trained.train(2, data(), step_log(steps), True, sink_size=2)
    assert steps == expected
    np.testing.assert_allclose(weights(trained), descend(4), atol=1e-5)


def test_training_reads_nothing_and_leaves_nothing_pending(monkeypatch):
    trained = model(loss_scale_manager=train.DynamicLossScaleManager(4))
    with monkeypatch.context() as patch:
        for reader in ("asnumpy", "__bool__", "__float__", "item"):
            patch.setattr(Tensor, reader, lambda *_: pytest.fail("the loop read a tensor"))
        trained.train(2, data())
    assert not local.state.trace.code
    np.testing.assert_allclose(weights(trained), descend(6), atol=1e-5)


def test_hand_written_loops():
    net, loss, optimizer = parts()
    step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer)
    helper = train.DatasetHelper(data(), sink_size=2)
    assert helper.types_shapes() == ([ms.float32] * 2, [[4, 3], [4, 1]])
    for batch in helper:
        train.connect_network_with_dataset(step, helper)(*batch)
    np.testing.assert_allclose(net.weight.asnumpy(), descend(2), atol=1e-5)
    sunk = train.data_sink(lambda x, y: y, data(), sink_size=2)
    np.testing.assert_array_equal([sunk().asnumpy(), sunk().asnumpy()], [Y[4:8], Y[:4]])


def test_gradient_wrappers():
    net, loss, optimizer = parts()
    x, y, with_loss = Tensor(X[:4]), Tensor(Y[:4]), nn.WithLossCell(net, loss)
    value, (gradient,) = nn.ForwardValueAndGrad(with_loss, net.trainable_params(), get_by_list=True)(x, y)
    assert float(value) == pytest.approx((Y[:4] ** 2).mean())
    np.testing.assert_allclose(
        [gradient.asnumpy(), nn.WithGradCell(net, loss)(x, y)[0].asnumpy()], [-10 * descend(1)] * 2, 1e-5
    )
    assert float(nn.MicroBatchInterleaved(nn.VirtualDatasetCellTriple(with_loss))(x, y)) == pytest.approx(
        2 * float(value)
    )
    nn.TrainOneStepCell(nn.GradAccumulationCell(with_loss, 2), optimizer, 0.5)(x, y)
    np.testing.assert_allclose(net.weight.asnumpy(), descend(1), atol=1e-6)
    nn.ParameterUpdate(optimizer.learning_rate)(Tensor(0.5))
    assert float(optimizer.get_lr()) == 0.5


def test_monitors(capsys):
    history = train.History()
    model().fit(2, data(), data(), 2, [train.LossMonitor(3), train.TimeMonitor(data_time=True), history])
    starts = [line[:16] for line in capsys.readouterr().out.splitlines()]
    assert starts == ["epoch: 1 step: 3", "Train epoch time", "epoch: 2 step: 3", "Eval epoch time:",
                      "Eval result: epo", "Train epoch time"]  # fmt: skip
    assert history.epoch == {"epoch": [1, 2]}
    assert [len(history.history[key]) for key in ("net_output", "mae")] == [2, 1]
    with pytest.raises(ValueError, match="loss is"):
        model(1e30).train(2, data(), train.LossMonitor(0))


def test_early_stopping_restores_the_best_weights():
    trained, stopper = model(), train.EarlyStopping("mae", min_delta=100, patience=2, restore_best_weights=True)
    trained.fit(9, data(), data(), callbacks=stopper)
    assert stopper.stopped_epoch == 3
    np.testing.assert_allclose(weights(trained), descend(3), atol=1e-5)


def test_callbacks_that_set_the_rate():
    trained = model()
    trained.fit(3, data(), data(), callbacks=train.ReduceLROnPlateau(factor=0.5, patience=1, min_delta=100))
    trained.train(1, data(), train.LearningRateScheduler(lambda rate, step: rate + step))
    assert float(trained.train_network.optimizer.learning_rate) == pytest.approx(6.025)


def fail_at(step, action):
    return train.LambdaCallback(on_train_step_end=lambda run: run.original_args().cur_step_num == step and action())


@pytest.mark.parametrize("async_save", [False, True])
def test_checkpoint_rotation(tmp_path, async_save):
    config = train.CheckpointConfig(
        2, keep_checkpoint_max=3, async_save=async_save, append_info=["step_num", {"k": "v"}]
    )
    saver = train.ModelCheckpoint("net", tmp_path, config)
    model().train(3, data(), saver)
    assert sorted(os.listdir(tmp_path)) == ["net-2_3.ckpt", "net-3_2.ckpt", "net-3_3.ckpt"]
    saved = ms.load_checkpoint(tmp_path / "net-2_3.ckpt")
    assert (int(saved["step_num"]), saved["k"]) == (6, "v")
    np.testing.assert_allclose(saved["weight"].asnumpy(), descend(6), atol=1e-5)
    model().train(1, data(), saver := train.ModelCheckpoint("net", tmp_path, config))
    assert saver.latest_ckpt_file_name.endswith("net_1-1_3.ckpt")


def test_a_failed_save_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    saver = train.ModelCheckpoint("net", tmp_path, train.CheckpointConfig(keep_checkpoint_max=1))
    with pytest.raises(ZeroDivisionError):
        model().train(1, data(), [saver, fail_at(1, lambda: monkeypatch.setattr(os, "fsync", lambda _: 1 / 0))])
    assert os.listdir(tmp_path) == ["net-1_1.ckpt"]


def test_resuming_after_an_exception(tmp_path):
    saver = train.ModelCheckpoint("net", tmp_path, train.CheckpointConfig(100, exception_save=True))
    with pytest.raises(ZeroDivisionError):
        model().train(2, data(), [train.BackupAndRestore(tmp_path), saver, fail_at(4, lambda: 1 / 0)])
    resumed = model()
    resumed.train(2, data(), train.BackupAndRestore(tmp_path), initial_epoch=1)
    np.testing.assert_allclose(weights(resumed), descend(6), atol=1e-5)
    assert os.listdir(tmp_path) == ["net-2_1_breakpoint.ckpt"]


def test_rotation_keeps_the_new_file_when_the_clock_goes_back(tmp_path):
    saver = train.ModelCheckpoint("net", tmp_path, train.CheckpointConfig(keep_checkpoint_max=1))
    model().train(1, data(), [saver, fail_at(1, lambda: os.utime(saver.latest_ckpt_file_name, (4e9, 4e9)))])
    assert os.listdir(tmp_path) == ["net-1_3.ckpt"]


def test_validation_does_not_disturb_checkpoints(tmp_path):
    class Saver(train.ModelCheckpoint):
        def on_eval_end(self, run_context):
            if run_context.original_args().cur_epoch_num == 2:
                raise ZeroDivisionError

    saver = Saver("net", tmp_path, train.CheckpointConfig(keep_checkpoint_max=9, exception_save=True))
    with pytest.raises(ZeroDivisionError):
        model().fit(2, data(), data(), callbacks=saver)
    np.testing.assert_allclose(ms.load_checkpoint(tmp_path / "net-1_1.ckpt")["weight"].asnumpy(), descend(1), atol=1e-5)
    assert int(ms.load_checkpoint(tmp_path / "net-2_3_breakpoint.ckpt")["step_num"]) == 6


def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path):
    def run(epochs, initial_epoch=0):
        ms.set_seed(1)
        net = nn.SequentialCell(nn.Dense(3, 4), nn.BatchNorm1d(4), nn.Dropout(p=0.5), nn.Dense(4, 1))
        optimizer = nn.Adam(net.trainable_params(), nn.warmup_lr(0.1, 9, 1, 9))
        trained = ms.Model(net, nn.MSELoss(), optimizer, loss_scale_manager=train.DynamicLossScaleManager(4, 2, 2))
        if initial_epoch:
            ms.set_rng_state(ms.load_checkpoint(tmp_path / "last.ckpt", trained.train_network)["rng"])
        rows = ds.NumpySlicesDataset((X, Y), ["x", "y"], shuffle=True)
        rows = rows.map(lambda x: x + np.float32(np.random.rand()), "x")
        trained.train(epochs, rows.batch(4), initial_epoch=initial_epoch)
        ms.save_checkpoint(trained.train_network, tmp_path / "last.ckpt", append_dict={"rng": ms.get_rng_state()})
        return {name: value.asnumpy() for name, value in ms.load_checkpoint(tmp_path / "last.ckpt").items()}

    whole = run(3)
    run(1)
    np.testing.assert_equal(run(3, 1), whole)


def test_exit_on_a_signal(tmp_path):
    handler = signal.getsignal(signal.SIGINT)
    leave = train.OnRequestExit(save_mindir=False, directory=tmp_path, sig=signal.SIGINT)
    model().train(5, data(), [fail_at(2, lambda: signal.raise_signal(signal.SIGINT)), leave])
    np.testing.assert_allclose(
        ms.load_checkpoint(f"{leave.train_name}.ckpt")["weight"].asnumpy(), descend(2), atol=1e-5
    )
    assert signal.getsignal(signal.SIGINT) == handler


def test_callback_manager():
    steps, state = [], train.callback._InternalCallbackParam(cur_step_num=7)
    with train.callback._CallbackManager([step_log(steps)]) as manager:
        manager.on_train_step_end(train.RunContext(state))
    assert steps == [7]
    assert not hasattr(state, "metrics")
