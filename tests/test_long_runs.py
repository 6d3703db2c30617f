"""What a long training run, and the people who run it, do to a process."""

import gc
import signal

import jax
import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Tensor, nn, ops

TRAINER = """
    import signal, numpy as np, mindspore as ms
    from mindspore import nn
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits an ignored one
    net = nn.SequentialCell(nn.Dense(256, 256), nn.Dropout(p=0.1), nn.Dense(256, 1))
    model = ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params()))
    rows = [(np.ones(256, "f"), np.ones(1, "f"))] * 64
    data = ms.dataset.GeneratorDataset(rows, ["x", "y"], num_parallel_workers=2).batch(8)
    """


@pytest.mark.parametrize("habit", ["never reads", "sums losses", "accumulates gradients"])
def test_a_long_loop_keeps_nothing_and_compiles_nothing(habit, compiles):
    net, table = nn.Dense(2, 3), ops.randn(50, 2)
    labels, optimizer = Tensor(np.arange(50, dtype=np.int32) % 3), nn.SGD(net.trainable_params())
    gradient = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)
    total, sums, counts = 0, [0, 0], []

    @ms.jit
    def step(start, rate):
        loss, gradients = gradient(table[start : start + 4], labels[start : start + 4])
        if habit != "accumulates gradients":
            ops.assign(optimizer.learning_rate, rate)
            optimizer(gradients)
        return loss, gradients

    for index in range(1200):
        loss, gradients = step(index % 40, 1 / (100 + index))
        total = total + loss if habit == "sums losses" else 0
        sums = [a + b for a, b in zip(sums, gradients)] if habit == "accumulates gradients" else sums
        if index in (299, 1199):
            gc.collect()
            counts.append((compiles(), len(jax.live_arrays()), len(gc.get_objects())))
    assert np.all(np.subtract(counts[1], counts[0]) <= (0, 64, 300))


def test_ctrl_c_is_catchable_and_training_goes_on(run_script):
    source = """
    import multiprocessing, os, random, signal, threading
    model.train(1, data)
    for attempt in range(6):
        try:
            threading.Timer(random.Random(attempt).uniform(0.01, 0.3), os.kill, (os.getpid(), signal.SIGINT)).start()
            model.train(10**6, data, dataset_sink_mode=bool(attempt % 2))
        except KeyboardInterrupt:
            ms.save_checkpoint(model.train_network, "saved.ckpt")
    model.train(1, data)
    print(all(np.isfinite(p.asnumpy()).all() for p in ms.load_checkpoint("saved.ckpt").values()))
    print(multiprocessing.active_children())
    """
    assert run_script(TRAINER + source).stdout.split() == ["True", "[]"]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_kill_during_a_save_leaves_the_last_checkpoint_whole(asynchronous, run_script, tmp_path):
    source = f"""
    import os, resource, signal
    class Doom(ms.Callback):
        def on_train_epoch_end(self, context):
            ms.save_checkpoint(net, "flush.ckpt", async_save=True), ms.load_checkpoint("flush.ckpt")
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
    config = ms.CheckpointConfig(8, keep_checkpoint_max=1, async_save={asynchronous})
    model.train(3, data, [ms.ModelCheckpoint("run", "runs", config), Doom()])
    """
    done = run_script(TRAINER + source, check=False, JAX_ENABLE_COMPILATION_CACHE="false")
    assert done.returncode == -signal.SIGXFSZ
    (kept,) = (tmp_path / "runs").glob("*.ckpt")
    assert int(ms.load_checkpoint(str(kept))["global_step"]) == 8


def test_one_seed_gives_one_run():
    def train():
        ms.set_seed(3)
        net = nn.SequentialCell(nn.Dense(4, 8), nn.Dropout(p=0.5), nn.Dense(8, 1))
        data = ds.NumpySlicesDataset({"x": np.random.rand(16, 4).astype("f"), "y": np.ones((16, 1), "f")})
        data = data.map(lambda x: x + np.float32(np.random.rand()), "x", num_parallel_workers=2).batch(4)
        ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params())).train(2, data)
        return net[0].weight.asnumpy()

    np.testing.assert_array_equal(train(), train())


def test_a_bad_label_names_the_line():
    net = nn.Dense(2, 3)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.SGD(net.trainable_params()))
    with pytest.raises(Exception, match=r"index 3 .*test_long_runs\.py, line"):
        step(ops.ones((2, 2)), Tensor([0, 2], ms.int32) + 1).asnumpy()


def test_pdb_inside_construct_sees_values(tmp_path, run_script):
    (tmp_path / ".pdbrc").write_text("print('seen', y, y.shape)\ncontinue\n")
    source = """
    import mindspore as ms
    ms.set_context(mode=ms.GRAPH_MODE)
    class Net(ms.nn.Cell):
        def construct(self, x):
            y = x * 3
            breakpoint()
            return y * y
    print(ms.grad(Net())(ms.Tensor([2.0])))
    """
    printed = run_script(source).stdout
    assert "seen [6.] (1,)" in printed and "[36.]" in printed


def test_cells_typed_at_a_prompt_need_no_source_file(run_script):
    lines = "import mindspore as ms\nprint(ms.jit(lambda x: x * 2 if x > 0 else x)(ms.Tensor(1.5)))\n"
    source = f"import subprocess, sys; subprocess.run([sys.executable, '-i'], input={lines!r}, text=True)"
    assert run_script(source).stdout.strip() == "3.0"


def test_a_trained_cell_goes_to_a_spawned_process(run_script):
    source = """
    import multiprocessing, mindspore as ms
    def predict(net):
        return net(ms.ops.ones((1, 2)))
    if __name__ == "__main__":
        net = ms.nn.Dense(2, 1)
        ms.nn.SGD(net.trainable_params())(ms.grad(predict, None, net.trainable_params())(net))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(predict, (net,)).item() == predict(net).item())
    """
    assert run_script(source).stdout.strip() == "True"


def test_ctrl_c_at_any_moment_leaves_the_engine_and_jax_as_they_were(run_script):
    source = """
    import random, signal, jax
    from mindspore._engine import local
    gradient = ms.value_and_grad(lambda x: net(x).sum(), None, net.trainable_params())
    optimizer, rng = nn.SGD(net.trainable_params(), 1e-6), random.Random(0)
    def step():
        loss, gradients = gradient(ms.Tensor(rows[0][0]))
        optimizer(gradients)
        return float(loss)
    step(), step()
    signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    for _ in range(500):
        try:
            signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 1e-3))
            for _ in range(1000):
                step()
        except KeyboardInterrupt:
            assert not (local.state.tapes or local.state.inside or jax.config.jax_enable_x64)
    print(np.isfinite(step()))
    """
    assert run_script(TRAINER + source).stdout.strip() == "True"
