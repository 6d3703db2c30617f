"""What parallel scripts use, in a single process."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, communication, nn, ops
from mindspore.mint import distributed
from msjax.distributed.cluster import Place, find_place


@pytest.fixture
def alone():
    communication.init()
    yield
    communication.release()
    ms.reset_auto_parallel_context()


@pytest.mark.parametrize(
    "names",
    [
        "OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_LOCAL_RANK OMPI_COMM_WORLD_LOCAL_SIZE",
        "SLURM_PROCID SLURM_STEP_NUM_TASKS SLURM_LOCALID SLURM_NTASKS_PER_NODE",
    ],
    ids=["mpirun", "srun"],
)
def test_other_launchers_give_the_place(names, monkeypatch):
    for name, value in zip(names.split(), "5814"):
        monkeypatch.setenv(name, value)
    assert find_place() == Place(rank=5, size=8, local_rank=1, local_size=4)


def test_collectives_need_init():
    with pytest.raises(RuntimeError, match="init"):
        ops.AllReduce()(ops.ones(2))


def test_collectives_of_one_rank_change_nothing(alone):
    x, out = Tensor([1.0, 2.0]), ops.zeros(2)
    assert (communication.get_rank(), communication.get_group_size()) == (0, 1)
    assert ops.AllGatherV()(x).tolist() == ops.ReduceScatterV()(x, [2]).tolist() == [1, 2]
    assert ops.Reshard((ms.Layout((1,), ("a",))("a"),))(x).tolist() == [1, 2]
    for collective in (ops.gather_into_tensor, ops.scatter_tensor, ops.all_to_all_single, ops.reduce_scatter_tensor):
        collective(out.zero_(), x)
        assert out.tolist() == [1, 2]


def test_a_pipeline_of_one_stage_runs_micro_batches():
    net, x = nn.Dense(2, 1), ops.randn(4, 2)
    piped = nn.PipelineCell(nn.WithLossCell(net, nn.MSELoss("sum")), 2)
    found = nn.PipelineGradReducer([net.bias], 2.0)(ms.grad(piped, None, [net.bias])(x, ops.zeros((4, 1))))
    assert found[0].item() == pytest.approx(net(x).sum().item(), abs=1e-5)
    with pytest.raises(NotImplementedError, match="Pipeline"):
        ms.set_auto_parallel_context(pipeline_stages=2)


def test_checkpoints_cut_by_rows_are_joined(tmp_path):
    files = [str(tmp_path / f"{rank}.ckpt") for rank in range(2)]
    for rank, name in enumerate(files):
        ms.save_checkpoint({"weight": Parameter(np.full((1, 3), rank, "f")), "bias": Parameter([5.0, 6.0])}, name)
    net = nn.Dense(3, 2)
    ms.load_distributed_checkpoint(net, files)
    assert (net.weight[:, 0].tolist(), net.bias.tolist()) == ([0, 1], [5, 6])


def test_settings_that_cannot_be_honoured_are_refused(alone):
    with pytest.raises(ValueError, match="GradAccumulationCell"):
        ms.set_auto_parallel_context(grad_accumulation_step=4)
    with pytest.raises(ValueError, match="tcp://host:port"):
        distributed.init_process_group(init_method="file:///shared")
    with pytest.raises(ValueError, match="rank 0"):
        distributed.init_process_group(rank=1)
    with pytest.raises(ValueError, match="each of the 1 ranks"):
        distributed.all_to_all([ops.ones(1)], [ops.ones(1)] * 2)
