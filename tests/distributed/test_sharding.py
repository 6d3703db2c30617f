"""One process with eight simulated devices."""


def test_a_tensor_parallel_mlp_matches_one_device(run_script):
    done = run_script(
        """
        import copy, numpy as np, pytest, mindspore as ms
        from mindspore import nn, ops, Layout
        from mindspore.jax import to_jax

        def train(prepare):
            ms.set_seed(0)
            net = nn.SequentialCell(nn.Dense(16, 64), nn.ReLU(), nn.Dense(64, 8))
            prepare(net)
            optimizer = nn.Adam(net.trainable_params(), 0.01)
            step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer)
            x, y = ops.randn(8, 16), ops.randn(8, 8)
            return [step(x, y).item() for _ in range(4)], net, optimizer

        def share(tensor):
            return to_jax(tensor).addressable_shards[0].data.shape

        def by_strategies(net):
            net[0].matmul.shard(((1, 1), (8, 1)))
            net[2].matmul.shard(((2, 4), (1, 4)))

        def by_layout(net):
            layout = Layout((2, 4), ("dp", "mp"))
            net.shard((layout("dp", "None"),), parameter_plan={"self.0.weight": layout(("dp", "mp"), "None")})

        expected, alone, _ = train(by_strategies)
        assert share(alone[0].weight) == (64, 16)
        ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", device_num=8, full_batch=True)
        losses, net, optimizer = train(by_strategies)
        np.testing.assert_allclose(losses, expected, rtol=1e-4)
        assert (share(net[0].weight), share(net[2].weight), share(optimizer.moment1[0])) == ((8, 16), (8, 16), (8, 16))
        assert copy.deepcopy(net)[0].matmul.in_strategy == ((1, 1), (8, 1))
        ms.save_checkpoint(net, "eight.ckpt")
        with pytest.raises(ValueError, match="equal pieces"):
            net(ops.ones((3, 16)))

        losses, net, _ = train(by_layout)
        np.testing.assert_allclose(losses, expected, rtol=1e-4)
        assert share(net[0].weight) == (8, 16)

        ms.reset_auto_parallel_context()
        config = {"parallel_optimizer_threshold": 0}
        ms.set_auto_parallel_context(parallel_mode="auto_parallel", device_num=4)
        ms.set_auto_parallel_context(enable_parallel_optimizer=True, parallel_optimizer_config=config)
        losses, net, optimizer = train(id)
        np.testing.assert_allclose(losses, expected, rtol=1e-4)
        assert share(optimizer.moment2[0]) == (16, 16)
        ms.load_checkpoint("eight.ckpt", net)
        np.testing.assert_allclose(net[0].weight.asnumpy(), alone[0].weight.asnumpy(), atol=1e-5)
        print("done")
        """,
        XLA_FLAGS="--xla_force_host_platform_device_count=8",
        JAX_PLATFORMS="cpu",
    )
    assert "done" in done.stdout
