"""Stage 2: the same Cell, trained with jax.jit, jax.grad and optax. Run script.py first."""

import jax
import optax
from digits import batches
from script import Net

import mindspore as ms
from mindspore.jax import to_function
from msjax import checkpoint

net = Net().set_train()
ms.load_param_into_net(net, ms.load_checkpoint("start.ckpt"))
apply, params, state = to_function(net)
optimizer = optax.sgd(0.02, 0.9)
slots = optimizer.init(params)


def loss_fn(params, state, images, labels):
    logits, state = apply(params, state, images)
    return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean(), state


@jax.jit
def step(params, state, slots, images, labels):
    (loss, state), grads = jax.value_and_grad(loss_fn, has_aux=True)(params, state, images, labels)
    updates, slots = optimizer.update(grads, slots)
    return optax.apply_updates(params, updates), state, slots, loss


for images, labels in batches():
    params, state, slots, loss = step(params, state, slots, images, labels)
    print(f"{loss:.5f}")
checkpoint.save("bridged.ckpt", params | state)
