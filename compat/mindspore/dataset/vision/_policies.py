"""Augmentation that picks its own operations."""

from collections.abc import Callable, Sequence
from enum import Enum

import numpy as np

from mindspore._checks import check_int, check_number, check_type
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import Container, TensorOperation
from mindspore.dataset.vision._base import Inter, fill_color, method
from msjax.data import policies
from msjax.data.geometry import Fill


class AutoAugmentPolicy(str, Enum):  # noqa: UP042 (it prints as MindSpore's does)
    """The dataset on which a policy was learned."""

    IMAGENET = "imagenet"
    CIFAR10 = "cifar10"
    SVHN = "svhn"


class _Augmenter(TensorOperation):
    """`_draw` gives steps, each an operation and its signed strength."""

    _wide = False

    def __init__(self, interpolation: Inter, fill_value: Fill) -> None:
        owner = type(self).__name__
        self._method, self.fill_value = method(owner, interpolation), fill_color(owner, fill_value)

    def _apply(self, image: np.ndarray, *steps: tuple[str, float]) -> np.ndarray:
        for operation, strength in steps:
            image = policies.augment(image, operation, strength, self._wide, self._method, self.fill_value)
        return image


def _signed(strength: float) -> float:
    return stream().choice((-strength, strength))


class AutoAugment(_Augmenter):
    """A random pair of steps from a learned policy."""

    def __init__(
        self,
        policy: AutoAugmentPolicy = AutoAugmentPolicy.IMAGENET,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self._pairs = policies.policy(check_type("AutoAugment", "policy", policy, (AutoAugmentPolicy,)).value)

    def _draw(self, image: np.ndarray) -> tuple:
        rng = stream()
        return tuple(
            (name, _signed(strength)) for name, prob, strength in rng.choice(self._pairs) if rng.random() < prob
        )


class RandAugment(_Augmenter):
    """`num_ops` random operations, all at one magnitude."""

    def __init__(
        self,
        num_ops: int = 2,
        magnitude: int = 9,
        num_magnitude_bins: int = 31,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        top = check_int("RandAugment", "num_magnitude_bins", num_magnitude_bins, 2) - 1
        self.num_ops = check_int("RandAugment", "num_ops", num_ops, 0)
        self._strength = check_int("RandAugment", "magnitude", magnitude, 0, top) / top

    def _draw(self, image: np.ndarray) -> tuple:
        return tuple((name, _signed(self._strength)) for name in stream().choices(policies.OPERATIONS, k=self.num_ops))


class TrivialAugmentWide(_Augmenter):
    """One random operation at a random magnitude."""

    _wide = True

    def __init__(
        self, num_magnitude_bins: int = 31, interpolation: Inter = Inter.NEAREST, fill_value: Fill = 0
    ) -> None:
        super().__init__(interpolation, fill_value)
        self._top = check_int("TrivialAugmentWide", "num_magnitude_bins", num_magnitude_bins, 2) - 1

    def _draw(self, image: np.ndarray) -> tuple:
        return ((stream().choice(policies.OPERATIONS), _signed(stream().randint(0, self._top) / self._top)),)


class UniformAugment(Container):
    """Pick `num_ops` of the transforms, and apply each with probability one half."""

    def __init__(self, transforms: Sequence[Callable], num_ops: int = 2) -> None:
        super().__init__(transforms)
        self.num_ops = check_int("UniformAugment", "num_ops", num_ops, 1, len(transforms))

    def _choose(self) -> Sequence[Callable]:
        return [op for op in stream().sample(self.transforms, self.num_ops) if stream().random() < 0.5]


class RandomSelectSubpolicy(Container):
    """Pick one list of (transform, probability) pairs from `policy`, and apply each with its probability."""

    def __init__(self, policy: Sequence[Sequence[tuple[Callable, float]]]) -> None:
        super().__init__([op for steps in policy for op, _ in steps])
        owner = "RandomSelectSubpolicy"
        self.policy = [[(op, check_number(owner, "prob", prob, 0, 1)) for op, prob in steps] for steps in policy]

    def _choose(self) -> Sequence[Callable]:
        return [op for op, prob in stream().choice(self.policy) if stream().random() < prob]
