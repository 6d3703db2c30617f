import functools
import gc
import multiprocessing
import os
import random
import signal
import threading
import time

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import dataloader, transforms, vision
from mindspore.dataset._pipeline.drawing import may_draw


class Source(dataloader.Dataset):
    def __init__(self, row, count=24):
        self.row, self.count = row, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return self.row(index)


def generated(row, workers=2, count=24, **options):
    return ds.GeneratorDataset(Source(row, count), ["x"], num_parallel_workers=workers, shuffle=False, **options)


def values(dataset):
    return [row[0].tolist() for row in dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)]


@pytest.fixture(autouse=True)
def no_child_is_left():
    before = multiprocessing.active_children()
    yield
    assert multiprocessing.active_children() == before


def test_one_seed_gives_one_run_for_any_workers():
    def run(workers, processes):
        ds.config.set_seed(3)
        data = generated(
            lambda i: np.random.randint(0, 255, (6, 6, 3), np.uint8), workers, python_multiprocessing=processes
        )
        data = data.map(vision.RandomCrop(3), num_parallel_workers=workers).shuffle(5)
        data = data.map(lambda x: x + random.random(), num_parallel_workers=workers, python_multiprocessing=processes)
        # The loop draws too, as a GAN's does.
        epochs = [[(row[0].tolist(), np.random.rand()) for row in data.batch(2)] for _ in range(2)]
        assert [row for row, _ in epochs[0]] != [row for row, _ in epochs[1]]
        return epochs

    assert run(1, False) == run(3, False) == run(2, True)


def noisy_but_for_the_first(i):
    time.sleep(0.001)
    return i + (np.random.rand() if i % 100 else 0)


class LateSampler(ds.Sampler):
    def __iter__(self):
        return (random.randrange(24) for _ in range(24))


@pytest.mark.parametrize(
    "build",
    [
        lambda workers: generated(noisy_but_for_the_first, workers, python_multiprocessing=False),
        lambda workers: generated(float, 1).map(noisy_but_for_the_first, num_parallel_workers=workers),
        lambda _: ds.GeneratorDataset(lambda: map(noisy_but_for_the_first, range(24)), "x"),
        lambda _: generated(lambda i: time.sleep(0.001) or i, 1) + generated(lambda i: np.random.rand(), 1),
        lambda _: ds.GeneratorDataset(Source(lambda i: time.sleep(0.001) or i), "x", sampler=LateSampler()),
    ],
)
def test_one_seed_gives_one_run_when_drawing_starts_late(build):
    def run(workers, pause):
        ds.config.set_seed(3)
        rows = build(workers).create_tuple_iterator(num_epochs=1, output_numpy=True)
        return [(x.item(), time.sleep(pause), np.random.rand(), random.random()) for (x,) in rows]

    assert run(1, 0) == run(1, 0.003) == run(3, 0)


def test_code_that_can_draw_is_told_from_code_that_cannot():
    own = np.random.RandomState(0)
    for code in (
        random.choice,
        functools.partial(noisy_but_for_the_first),
        transforms.RandomApply([lambda: random.random()]),
    ):
        assert may_draw(code)
    for code in (lambda: own.rand(), Source(np.square), vision.RandomCrop(2), [(np.ones(2), 1)]):
        assert not may_draw(code)


def test_unseeded_workers_draw_differently():
    assert len(set(values(generated(lambda i: np.random.rand())))) == 24


def test_processes_keep_order():
    pids, order = zip(*values(generated(lambda i: np.array([time.sleep(0.003) or os.getpid(), i]), workers=20)))
    assert os.getpid() not in pids and len(set(pids)) > 1 and list(order) == list(range(24))


def test_slow_functions_overlap():
    inside, most = [], []

    def slow(x):
        inside.append(x)
        time.sleep(0.01)
        most.append(len(inside))
        return inside.pop() * 0 + x

    assert values(generated(int, 1).map(slow, num_parallel_workers=4)) == list(range(24))
    assert max(most) > 1


def test_prefetch_runs_ahead_within_bounds():
    read = []
    data = generated(lambda i: read.append(i) or np.zeros(1 << 20, np.float32), 1, 1000)
    iterator = data.map(lambda x: time.sleep(0.002) or x).create_tuple_iterator(output_numpy=True)
    next(iterator)
    time.sleep(0.5)
    assert 2 < len(read) < 50
    del iterator
    assert not any(thread.name == "dataset-prefetch" for thread in threading.enumerate())


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_arrives_after_the_rows_before_it(workers):
    def row(i):
        if i == 20:
            raise KeyError("no such picture")
        return i

    seen = []
    with pytest.raises(RuntimeError, match=r"Row 20 .* KeyError: 'no such picture'"):
        seen.extend(int(x) for (x,) in generated(row, workers).map(abs))
    assert seen == list(range(20)) == values(generated(row, workers).take(20))


def test_a_killed_worker_is_an_error():
    with pytest.raises(RuntimeError, match="exited unexpectedly with code -9"):
        values(generated(lambda i: os.kill(os.getpid(), signal.SIGKILL) if i == 5 else i))


def test_an_interrupt_ends_the_workers():
    iterator = generated(lambda i: time.sleep(60)).create_tuple_iterator()
    threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        next(iterator)


def test_ctrl_c_at_a_terminal_is_quiet_and_leaves_no_process(run_script):
    done = run_script(
        """
        import os, signal, time
        import mindspore.dataset as ds
        from mindspore.dataset.dataloader import DataLoader

        class Source:
            def __len__(self):
                return 1000

            def __getitem__(self, index):
                if index == 2:
                    time.sleep(0.3)
                    os.killpg(0, signal.SIGINT)
                    time.sleep(60)
                return index

        os.setpgrp()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        generated = ds.GeneratorDataset(Source(), "x", num_parallel_workers=2, shuffle=False)
        for data in (generated, DataLoader(Source(), num_workers=2)):
            for step_seconds in (0, 5):
                try:
                    for _ in data:
                        time.sleep(step_seconds)
                except KeyboardInterrupt:
                    try:
                        os.waitpid(-1, os.WNOHANG)
                    except ChildProcessError:
                        print("none left")
    """,
        timeout=50,
    )
    assert (done.stdout, done.stderr) == ("none left\n" * 4, "")


def fail(_):
    raise StopIteration("out of pictures")


@pytest.mark.parametrize(
    "build",
    [
        lambda: generated(int, 1).map(fail),
        lambda: generated(int, 1).map(fail, num_parallel_workers=2, python_multiprocessing=True),
        lambda: generated(int, 1).filter(fail),
        lambda: generated(int, 1).batch(fail),
        lambda: generated(int, 1).batch(2, per_batch_map=lambda x, _: fail(x)),
        lambda: generated(int, 1).bucket_batch_by_length("x", [2], [1, 1], fail),
        lambda: ds.GeneratorDataset([1], "x", batch_sampler=[[0]], collate_fn=fail),
        lambda: dataloader.DataLoader(Source(fail)),
        lambda: dataloader.DataLoader(Source(fail), num_workers=2),
    ],
)
def test_no_exception_passes_for_the_end_of_the_data(build):
    with pytest.raises(RuntimeError) as caught:
        next(iter(build()))
    assert "out of pictures" in f"{caught.value} {caught.value.__cause__}"


def test_a_killed_loader_worker_is_an_error():
    with pytest.raises(RuntimeError, match="exited unexpectedly with code -9"):
        list(dataloader.DataLoader(Source(lambda i: os.kill(os.getpid(), signal.SIGKILL)), num_workers=2))


def test_workers_may_compute_on_tensors():
    on_device = ms.Tensor([1.0]) + 1
    assert on_device.item() == 2
    pending = on_device * 2
    assert values(generated(lambda i: pending, count=2)) == [[4], [4]]
    data = generated(float, 1, 5).map(lambda x: ms.Tensor(x) * 2, num_parallel_workers=2, python_multiprocessing=True)
    assert values(data) == [0, 2, 4, 6, 8]


@pytest.mark.parametrize("workers", [0, 2])
def test_data_loader(workers):
    source = Source(lambda i: {"x": np.float32(i), "pair": (i, "a")}, 5)
    loader = dataloader.DataLoader(source, 2, num_workers=workers, drop_last=True)
    assert len(loader) == 2
    assert [(b["x"].tolist(), b["pair"][0].dtype, b["pair"][1]) for b in loader][1] == ([2, 3], ms.int64, ["a", "a"])
    tensors = dataloader.TensorDataset(ms.Tensor(np.arange(9)))
    order = [x.item() for (x,) in dataloader.DataLoader(tensors, None, shuffle=True, num_workers=workers)]
    assert sorted(order) == list(range(9))
    computed = dataloader.DataLoader(Source(lambda i: ms.Tensor(i) + 1, 3), num_workers=workers)
    assert [batch.item() for batch in computed] == [1, 2, 3]
    assert list(dataloader.DistributedSampler(source, 2, 1, shuffle=False)) == [1, 3, 0]


def test_iterable_loader_knows_its_worker():
    class Halves(dataloader.IterableDataset):
        def __iter__(self):
            info = dataloader.get_worker_info()
            return iter(range(info.id, 7, info.num_workers))

    assert [batch.tolist() for batch in dataloader.DataLoader(Halves(), 2, num_workers=2)] == [
        [0, 2],
        [1, 3],
        [4, 6],
        [5],
    ]
    assert dataloader.get_worker_info() is None


@pytest.mark.parametrize("persistent", [False, True])
def test_persistent_workers_keep_their_state_from_epoch_to_epoch(persistent):
    class Counting(dataloader.IterableDataset):
        epochs = 0

        def __iter__(self):
            self.epochs += 1
            return iter([self.epochs] * 9)

    loader = dataloader.DataLoader(Counting(), None, num_workers=2, persistent_workers=persistent)
    for _ in loader:
        break
    assert [list(loader) for _ in range(2)] == [[epoch if persistent else 1] * 18 for epoch in (2, 3)]
    del loader
    gc.collect()
    assert not multiprocessing.active_children()
