import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import transforms


def numbers(count=7, **options):
    rows = [(np.int32(i), np.array([i, i * i], np.float32)) for i in range(count)]
    return ds.GeneratorDataset(rows, ["id", "pair"], **(options or {"shuffle": False}))


def ragged():
    return ds.GeneratorDataset(lambda: ((np.arange(1, n + 1),) for n in (1, 4, 2)), ["id"])


def ids(dataset):
    return [row["id"].tolist() for row in dataset.create_dict_iterator(num_epochs=1, output_numpy=True)]


def sampled(sampler):
    return numbers(sampler=sampler)


def concat_shard():
    both = numbers(4) + ds.PaddedDataset([{"pair": np.zeros(2, np.float32), "id": np.int32(-1)}])
    both.use_sampler(ds.DistributedSampler(2, 0, shuffle=False))
    return both


class Backwards(ds.Sampler):
    def __iter__(self):
        return iter(range(self.dataset_size - 1, -1, -3))


EXPECTED = {
    "batch": (lambda: numbers().batch(3), [[0, 1, 2], [3, 4, 5], [6]]),
    "drop remainder": (lambda: numbers().batch(3, True), [[0, 1, 2], [3, 4, 5]]),
    "batch function": (lambda: numbers().batch(lambda i: i.get_batch_num() + 1, True), [[0], [1, 2], [3, 4, 5]]),
    "batch, repeat": (lambda: numbers(3).batch(2).repeat(2), [[0, 1], [2], [0, 1], [2]]),
    "repeat, batch": (lambda: numbers(3).repeat(2).batch(2), [[0, 1], [2, 0], [1, 2]]),
    "endless repeat": (lambda: numbers(2).repeat().take(5), [0, 1, 0, 1, 0]),
    "skip, filter": (lambda: numbers().skip(1).filter(lambda i: i % 2 == 0, "id"), [2, 4, 6]),
    "map": (lambda: numbers(3).map([lambda i: i + 0.5, transforms.TypeCast(ms.int8), lambda i: i * 2]), [0, 2, 4]),
    "map two columns": (lambda: numbers(3).map(lambda i, p: i + p[1], ["id", "pair"], ["id"]), [0, 2, 6]),
    "per_batch_map": (
        lambda: numbers(3).batch(
            2, input_columns="id", per_batch_map=lambda c, i: ([v + i.get_batch_num() for v in c],)
        ),
        [[0, 1], [3]],
    ),
    "padded": (lambda: ragged().padded_batch(2, pad_info={"id": ([3], -1)}), [[[1, -1, -1], [1, 2, 3]], [[1, 2, -1]]]),
    "1.x pad_info": (lambda: ragged().skip(1).batch(2, pad_info={}), [[[1, 2, 3, 4], [1, 2, 0, 0]]]),
    "buckets": (lambda: ragged().bucket_batch_by_length("id", [3], [2, 2]), [[[1, 0], [1, 2]], [[1, 2, 3, 4]]]),
    "zip": (lambda: ds.zip((numbers().rename(["id"], ["x"]), ragged().take(2))), [[1], [1, 2, 3, 4]]),
    "sharded concat": (concat_shard, [0, 2, -1]),
    "flat_map": (lambda: numbers(3).skip(1).flat_map(lambda i, pair: numbers(int(i))), [0, 0, 1]),
    "apply": (lambda: numbers().apply(lambda d: d.take(1)), [0]),
    "shards wrap": (lambda: numbers(shuffle=False, num_shards=3, shard_id=2), [2, 5, 1]),
    "offset": (lambda: sampled(ds.DistributedSampler(3, 0, False, offset=1)), [2, 5]),
    "sequential": (lambda: sampled(ds.SequentialSampler(2, 3)), [2, 3, 4]),
    "index list": (lambda: sampled([5, 1]), [5, 1]),
    "own sampler": (lambda: sampled(Backwards()), [6, 3, 0]),
    "iterable sampler": (lambda: sampled(range(1, 3)), [1, 2]),
    "weights": (lambda: sampled(ds.WeightedRandomSampler([0, 0, 1], 2)), [2, 2]),
    "classes": (
        lambda: ds.NumpySlicesDataset({"id": [0, 1, 2], "label": [1, 0, 1]}, sampler=ds.PKSampler(2)),
        [1, 1, 0, 2],
    ),
    "batch sampler": (lambda: numbers(batch_sampler=[[3, 1], [2]]), [[3, 1], [2]]),
    "collate": (lambda: numbers(batch_sampler=[[3, 1]], collate_fn=lambda i, p: (sum(i), p[0])), [4]),
    "generator object": (lambda: ds.GeneratorDataset(((i,) for i in range(2)), "id").repeat(2), [0, 1, 0, 1]),
    "map object": (lambda: ds.GeneratorDataset(map(abs, [1, -2]), "id").repeat(2), [1, 2, 1, 2]),
    "zip object": (lambda: ds.GeneratorDataset(zip([1, 2], [3, 4]), ["id", "x"], sampler=[1, 0, 1]), [2, 1, 2]),
    "ragged slices": (lambda: ds.NumpySlicesDataset({"id": [[1], [2, 3]]}, shuffle=False), [[1], [2, 3]]),
    "strings": (lambda: ds.NumpySlicesDataset(["a", "bc"], "id", shuffle=False).batch(2), [["a", "bc"]]),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_rows_and_size(name):
    build, expected = EXPECTED[name]
    assert ids(build()) == expected
    assert len(build()) == len(expected)


MISTAKES = {
    "one shape": (RuntimeError, lambda: ids(ragged().batch(2))),
    "no column 'b'": (RuntimeError, lambda: ids(numbers().map(abs, "b"))),
    r"2 value\(s\)": (RuntimeError, lambda: ids(ds.GeneratorDataset([(1, 2)], ["id"]))),
    "index 9": (RuntimeError, lambda: ids(sampled([9]))),
    "declared as float32": (RuntimeError, lambda: ids(ds.GeneratorDataset([(1,)], "id", [ms.float32]))),
    "same columns": (RuntimeError, lambda: ids(numbers() + ragged())),
    "NoneType": (RuntimeError, lambda: ids(numbers().map(lambda i: None))),
    "batch_size": (ValueError, lambda: numbers().batch(0)),
    "together": (RuntimeError, lambda: numbers(num_shards=2)),
    "callable": (TypeError, lambda: numbers().map(3)),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes_are_named(message):
    kind, mistake = MISTAKES[message]
    with pytest.raises(kind, match=message):
        mistake()


def test_facts_and_tensors():
    batches = numbers().map(lambda p: (p, p[0]), "pair", ["p", "q"], column_order=["id", "q"]).batch(3).repeat(2)
    assert (batches.get_col_names(), batches.get_batch_size(), batches.get_repeat_count()) == (["id", "q"], 3, 2)
    assert (batches.output_shapes(), batches.output_types()) == ([[3], [3]], [np.int32, np.float32])
    assert ragged().output_shapes(estimate=True) == [[None]]
    first = next(iter(batches))
    assert first[0].dtype == ms.int32 and first[1].asnumpy().tolist() == [0, 1, 2]


def test_rows_are_private_copies():
    buffer, source = np.zeros(1), np.arange(3.0).reshape(3, 1)

    def refill():
        for i in range(50):
            buffer[0] = i
            yield (buffer,)

    assert ids(ds.GeneratorDataset(refill, "id")) == [[i] for i in range(50)]
    doubled = ds.NumpySlicesDataset(source, "id", shuffle=False).map(lambda x: np.multiply(x, 2, out=x))
    assert ids(doubled) == ids(doubled) == [[0], [2], [4]]


def test_a_refilled_dict_is_copied():
    entry = {}
    data = ds.GeneratorDataset(lambda: (entry.update(i=i) or entry for i in range(20)), "x")
    assert [row[0]["i"] for row in data.create_tuple_iterator(num_epochs=1, output_numpy=True)] == list(range(20))


@pytest.mark.parametrize("seeded", [True, False])
def test_only_a_seed_ties_zipped_orders_and_separate_maps_together(seeded):
    if seeded:
        ds.config.set_seed(0)
    images = np.arange(30 * 64, dtype=np.int16).reshape(30, 8, 8)
    zipped = ds.zip(tuple(ds.NumpySlicesDataset(images, name) for name in "ab"))
    views = ds.NumpySlicesDataset({"a": images, "b": images})
    views = views.map(ds.vision.RandomCrop(2), "a").map(ds.vision.RandomCrop(2), "b")
    for data in (zipped, views):
        assert all((a == b).all() for a, b in data.create_tuple_iterator(num_epochs=1, output_numpy=True)) == seeded


def test_epochs_end():
    iterator = numbers(2).create_tuple_iterator(num_epochs=2, output_numpy=True)
    assert [len(list(iterator)) for _ in range(2)] == [2, 2]
    with pytest.raises(RuntimeError, match="used up"):
        next(iterator)


@pytest.mark.parametrize("shuffled", [lambda: numbers(40, shuffle=True), lambda: numbers(40).shuffle(16)])
def test_order_changes_by_epoch_and_resumes(shuffled):
    ds.config.set_seed(1)
    iterator = shuffled().create_dict_iterator(output_numpy=True)
    first, second = ([int(row["id"]) for row in iterator] for _ in range(2))
    assert sorted(first) == sorted(second) == list(range(40)) and first != second
    resumed = shuffled()
    resumed.set_init_step(45)
    assert ids(resumed) == second[5:]


@pytest.mark.parametrize("source", [lambda: numbers(30, shuffle=True), lambda: numbers(30, shuffle=True).map(abs)])
def test_split_is_a_fixed_partition(source):
    parts = source().split([0.7, 0.3])
    assert [len(part) for part in parts] == [21, 9]
    assert sorted(ids(parts[0]) + ids(parts[1])) == list(range(30))
    assert sorted(ids(parts[1].repeat(2))) == sorted(2 * ids(parts[1]))


def test_shuffled_shards_and_samplers_cover_their_rows():
    assert sorted(i for shard in range(3) for i in ids(numbers(9, num_shards=3, shard_id=shard))) == list(range(9))
    assert sorted(ids(sampled(ds.SubsetRandomSampler([4, 2, 6])))) == [2, 4, 6]
    assert sorted(ids(sampled(ds.WeightedRandomSampler([1, 0, 3], 2, replacement=False)))) == [0, 2]
    assert len(set(ids(numbers(50, sampler=ds.RandomSampler(True))))) < 50
    part, _ = numbers().split([4, 3], randomize=False)
    part.use_sampler(ds.DistributedSampler(2, 1, False))
    assert ids(part) == [1, 3]
    mixed = numbers(20) + numbers(20).map(lambda i: i + 20)
    mixed.use_sampler(ds.RandomSampler())
    assert sorted(ids(mixed)) == list(range(40)) != ids(mixed)


@pytest.mark.parametrize(("mode", "expected"), [("SKIP", [6, 3]), ("REPLACE", [6, 6, 3])])
def test_tolerated_faults(mode, expected):
    ds.config.set_error_samples_mode(ds.config.ErrorSamplesMode[mode])
    assert ids(numbers(3).map(lambda i: 6 // int(i))) == expected


def test_sync_wait_lets_the_loop_steer():
    offset = [0]
    data = numbers(6).sync_wait("go", callback=lambda n: offset.__setitem__(0, n))
    data = data.map(lambda i: i + offset[0]).filter(lambda *_: True, num_parallel_workers=2).batch(2)
    seen = []
    for step, (batch, _) in enumerate(data.create_tuple_iterator(num_epochs=1, output_numpy=True), 1):
        seen.append(batch.tolist())
        data.sync_update("go", data=100 * step)
    assert seen == [[0, 1], [102, 103], [204, 205]]


def test_training_steers_a_waited_callback():
    class Steer(ds.WaitedDSCallback):
        def sync_step_begin(self, train_run_context, ds_run_context):
            steps.append((train_run_context.original_args().cur_step_num, ds_run_context.cur_step_num))

    steps, steer = [], Steer(step_size=2)
    data = numbers(6).project("pair").map(abs, callbacks=steer).batch(2)
    ms.Model(ms.nn.ReLU()).train(1, data, callbacks=steer, dataset_sink_mode=False)
    assert steps == [(1, 3), (2, 5)]


def test_debug_mode_reports_each_operation(capsys):
    ds.config.set_debug_mode(True)
    assert ids(numbers(1).map(transforms.OneHot(2))) == [[1, 0]]
    assert "Output of OneHot: int32[2]" in capsys.readouterr().out


def test_settings_are_kept(tmp_path):
    for name in (n[4:] for n in vars(ds.config) if n.startswith("get_") and n != "get_iterator_mode"):
        value = getattr(ds.config, f"get_{name}")()
        changed = not value if isinstance(value, bool) else value + 1 if type(value) is int else value
        getattr(ds.config, f"set_{name}")(changed)
        assert getattr(ds.config, f"get_{name}")() == changed
    (tmp_path / "config.json").write_text('{"seed": 7}')
    ds.config.load(tmp_path / "config.json")
    assert ds.config.get_seed() == 7


def test_deep_paths():
    from mindspore.dataset.engine.datasets import BatchDataset
    from mindspore.dataset.transforms.c_transforms import TypeCast
    from mindspore.dataset.transforms.vision import Inter, py_transforms
    from mindspore.dataset.vision.utils import Border

    assert (BatchDataset, TypeCast, Inter, Border) == (
        ds.BatchDataset,
        transforms.TypeCast,
        ds.vision.Inter,
        ds.vision.Border,
    )
    assert py_transforms.Normalize is ds.vision.py_transforms.Normalize is not ds.vision.c_transforms.Normalize
    assert ds.text.transforms.Lookup is ds.text.Lookup and ds.engine.MindDataset is ds.MindDataset
