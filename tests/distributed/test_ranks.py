"""Two processes on this machine."""

import os
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

TWO_RANKS = ["-m", "msjax", "run", "-n", "2"]

TRAINING = """
    import numpy as np, mindspore as ms
    from mindspore import nn, Tensor
    from mindspore.communication import get_group_size, get_rank, init

    Tensor([1.0]).sum().item()  # computing before init() is allowed
    init()
    rank, size = get_rank(), get_group_size()
    ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True, parameter_broadcast=True)
    rng = np.random.default_rng(0)
    images, labels = rng.standard_normal((4, 8, 1, 4, 4)).astype("f"), rng.integers(0, 3, (4, 8)).astype("i")
    results = {}
    for kind in ("momentum", "scaled", "thor"):
        ms.set_seed(rank)
        net = nn.SequentialCell(nn.Conv2d(1, 2, 3), nn.SyncBatchNorm(2), nn.Tanh(), nn.Flatten(), nn.Dense(32, 3))
        if kind == "thor":
            optimizer = nn.thor(net, Tensor([0.01] * 4), Tensor([0.1] * 4), 0.9, batch_size=8, frequency=2)
        else:
            optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
        with_loss = nn.WithLossCell(net, nn.CrossEntropyLoss())
        if kind == "scaled":
            step = nn.TrainOneStepWithLossScaleCell(with_loss, optimizer, nn.DynamicLossScaleUpdateCell(64.0, 2, 2))
        else:
            step = nn.TrainOneStepCell(with_loss, optimizer)
        for index, (x, y) in enumerate(zip(images.copy(), labels)):
            if kind == "scaled" and index == 1:
                y = y.copy()
                x[-1] = np.inf  # only the last rank sees it
            loss = step.set_train()(Tensor(np.split(x, size)[rank]), Tensor(np.split(y, size)[rank]))
            if rank == 0:
                print(loss)
        results |= {f"{kind} {p.name}": p.asnumpy() for p in step.get_parameters()}
    np.savez(f"{size}_{rank}.npz", **results)
    """


def test_two_ranks_on_half_a_batch_match_one_process(run_script, tmp_path):
    run_script(TRAINING)
    run_script(TRAINING, command=TWO_RANKS)
    expected = np.load(tmp_path / "1_0.npz")
    for rank in (0, 1):
        found = np.load(tmp_path / f"2_{rank}.npz")
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-3, atol=1e-5, err_msg=name)


def test_collectives_and_their_gradients(run_script):
    done = run_script(
        """
        import os, numpy as np, pytest, mindspore as ms, mindspore.mint.distributed as dist
        from mindspore import ops, Tensor
        from mindspore.communication import comm_func
        from mindspore.communication.management import create_group, get_local_rank, get_rank, init

        init("hccl")
        r = get_rank()
        assert r == get_local_rank() == int(os.environ["RANK_ID"]) and os.environ["RANK_SIZE"] == "2"
        x = Tensor([1.0, 2.0]) + 10 * r

        def check(function, value, gradient):
            found = ms.value_and_grad(lambda x: function(x) * (r + 1))(x)
            assert ((found[0] / (r + 1)).tolist(), found[1].tolist()) == (value, gradient), found

        check(ops.AllReduce(), [12, 14], [3, 3])
        check(ops.AllReduce(ops.ReduceOp.MAX), [11, 12], [3 * r] * 2)
        check(ops.AllReduce("prod"), [11, 24], [[33, 36], [3, 6]][r])
        check(ops.AllGather(), [1, 2, 11, 12], [3, 3])
        check(ops.ReduceScatter(), [12 + 2 * r], [1, 2])
        check(ops.AlltoAll(2, 0, 0), [1 + r, 11 + r], [1, 2])
        check(lambda x: ops.Broadcast(1)((x,))[0], [11, 12], [3 * r] * 2)
        check(ops.CollectiveScatter(1), [11 + r], [r, 2 * r])
        pass_on = ops.Receive(0, 0, [2], ms.float32) if r else lambda x: ops.Send(0, 1)(x) * 0
        check(pass_on, [[0, 0], [1, 2]][r], [2 - 2 * r] * 2)
        assert ops.AllReduce()(Tensor([2**53 + r])).item() == 2**54 + 1
        assert ops.AlltoAllV()(x, [r, 2 - r], [[0, 1], [2, 1]][r]).tolist() == [[11], [1, 2, 12]][r]
        create_group("second", [1])
        assert r == 0 or comm_func.all_reduce(x, group="second")[0].tolist() == [11, 12]
        assert comm_func.all_gather_into_tensor(x)[0].shape == (4,) and comm_func.broadcast(x, 1)[0] == 11

        other, parts = ops.zeros(2), [ops.zeros(2), ops.zeros(2)]
        for handle in [dist.isend(x, 1 - r), dist.irecv(other, 1 - r)]:
            handle.wait()
        assert other.tolist() == [11 - 10 * r, 12 - 10 * r]
        dist.all_gather(parts, x)
        dist.reduce(other, 1)
        assert parts[1].tolist() == [11, 12] and other[0] == 11 + r
        dist.scatter(other, [x, -x], 1)
        assert other[0] == [11, -11][r]
        dist.reduce_scatter(other, parts)
        assert other[0] == [2, 22][r]
        objects = [None, None]
        dist.all_gather_object(objects, {"rank": "x" * r})
        assert objects == [{"rank": ""}, {"rank": "x"}]
        objects = [r]
        dist.recv_object_list(objects, 0) if r else dist.send_object_list(objects, 1)
        dist.barrier()
        if r:  # a program that each rank first meets on a line of its own
            total = ops.AllReduce()(ops.ones(7))
        else:
            total = ops.AllReduce()(ops.zeros(7))
        assert total.tolist() == [1] * 7
        large = ms.Parameter(Tensor([6e4], ms.float16))
        (mean,) = ms.nn.DistributedGradReducer([large], mean=True)([large])
        assert (mean.dtype, mean.item()) == (ms.float16, 6e4)
        for tag, wrong in ((1, x), (0, ops.ones(3)), (0, x.int())):
            with pytest.raises(RuntimeError, match="not on the other rank"):
                dist.recv(wrong, 0, tag=tag) if r else dist.send(x, 1)
        with pytest.raises(RuntimeError, match="not in the group"):
            dist.all_reduce(x, group=dist.new_group([1 - r]))
        sockets = {os.readlink(entry.path) for entry in os.scandir("/proc/self/fd")}
        for table in filter(os.path.exists, ("/proc/net/tcp", "/proc/net/tcp6")):
            for row in map(str.split, open(table)):
                assert f"socket:[{row[9]}]" not in sockets or row[1].split(":")[0].endswith("0100007F"), row
        print(f"done {objects}")
        """,
        command=TWO_RANKS,
    )
    assert done.stdout.count("done [0]") == 2


def test_a_terminated_run_ends_at_one_step_and_has_time_to_save(run_script, tmp_path):
    source = """
        import os, signal, time, numpy as np, mindspore as ms
        from mindspore import nn, train

        ms.communication.init()
        ms.set_auto_parallel_context(parallel_mode="data_parallel")

        def after_a_step(run):
            step, rank = run.original_args().cur_step_num, ms.communication.get_rank()
            if step == 2 and rank == 0:
                os.kill(os.getppid(), signal.SIGTERM)
            while step == 2 and not leave.exit:
                time.sleep(0.01)
            leave.exit = leave.exit and rank == 0  # as if the signal had come too late for this step

        net, leave = nn.Dense(1, 1), train.OnRequestExit(save_mindir=False)
        data = ms.dataset.NumpySlicesDataset((np.ones((9, 1), "f"),) * 2).batch(1)
        slow = train.LambdaCallback(on_train_step_end=after_a_step, on_train_end=lambda run: time.sleep(1.5))
        ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(1, data, [slow, leave])
        print(f"saved at {int(ms.load_checkpoint(leave.train_name + '.ckpt')['step_num'])}", flush=True)
        """
    done = run_script(source, command=TWO_RANKS, check=False, timeout=60)
    assert (done.returncode, done.stdout.count("saved at 2")) == (143, 2), done.stderr


def test_a_second_run_works_with_the_same_disk_cache(run_script, tmp_path):
    script = """
        from mindspore import Tensor, communication, ops

        communication.init()
        print(ops.AllReduce()(Tensor([1.0, 2.0]) + 1))
    """
    cache = {"MSJAX_CACHE_DIR": str(tmp_path / "cache"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    for _ in range(2):
        assert run_script(script, command=TWO_RANKS, timeout=60, **cache).stdout.count("[4. 6.]") == 2


@pytest.mark.parametrize(
    "death, message", [("raise ValueError('oops')", "status 1"), ("os.kill(os.getpid(), 9)", "SIGKILL")]
)
def test_when_one_rank_dies_the_rest_stop(death, message, run_script, tmp_path):
    source = """
        import os, subprocess, mindspore as ms
        ms.communication.init()
        worker = subprocess.Popen(["sleep", "600"])
        open(f"{worker.pid}.pid", "w"), open(f"{os.getpid()}.pid", "w")
        ms.ops.Barrier()()
        if ms.communication.get_rank() == 1:
            DEATH
        worker.wait()
        """
    done = run_script(textwrap.dedent(source).replace("DEATH", death), command=TWO_RANKS, check=False, timeout=90)
    assert done.returncode and "rank 1" in done.stderr and message in done.stderr
    time.sleep(0.2)
    started = [path.stem for path in tmp_path.glob("*.pid")]
    states = [Path(f"/proc/{pid}/stat").read_text().split()[2] for pid in started if os.path.exists(f"/proc/{pid}")]
    assert len(started) == 4 and set(states) <= {"Z"}
