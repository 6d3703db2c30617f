"""The base class of distributions."""

from typing import Any

from mindspore import ops
from mindspore._checks import check_choice
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell

_METHODS = (
    "prob", "log_prob", "cdf", "log_cdf", "survival_function", "log_survival", "mean", "mode", "sd", "var", "entropy",
    "kl_loss", "cross_entropy", "sample", "get_dist_args", "get_dist_type",
)  # fmt: skip


class Distribution(Cell):
    """A distribution. Calling it with a method's name calls that method.

    Each method also takes the distribution's parameters, which then stand in for those given to the constructor. A
    subclass defines some of `_log_prob`, `_cdf`, `_var` and so on; the methods that follow from those are derived.
    """

    def __init__(self, seed: int | None, dtype: Any, name: str, param: dict[str, Any]) -> None:
        super().__init__()
        self.name, self.seed, self.dtype = name, seed or 0, dtype
        self.parameters = {key: value for key, value in param.items() if key != "self" and not key.startswith("_")}

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, check_choice(self.name, "name", name, _METHODS))(*args, **kwargs)

    def _defines(self, method: str) -> bool:
        return hasattr(self, f"_{method}")

    def _evaluate(self, method: str, *args: Any, **kwargs: Any) -> Any:
        if not self._defines(method):
            raise NotImplementedError(f"The distribution '{self.name}' does not define '{method}'.")
        return getattr(self, f"_{method}")(*args, **kwargs)

    def log_prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of the density or mass at `value`."""
        if self._defines("prob") and not self._defines("log_prob"):
            return ops.log(self.prob(value, *args, **kwargs))
        return self._evaluate("log_prob", value, *args, **kwargs)

    def prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The density or mass at `value`."""
        if self._defines("prob"):
            return self._evaluate("prob", value, *args, **kwargs)
        return ops.exp(self.log_prob(value, *args, **kwargs))

    def cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The probability of `value` or less."""
        if not self._defines("cdf"):
            if self._defines("log_cdf"):
                return ops.exp(self.log_cdf(value, *args, **kwargs))
            if self._defines("survival_function") or self._defines("log_survival"):
                return 1.0 - self.survival_function(value, *args, **kwargs)
        return self._evaluate("cdf", value, *args, **kwargs)

    def log_cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of `cdf`."""
        if self._defines("log_cdf"):
            return self._evaluate("log_cdf", value, *args, **kwargs)
        return ops.log(self.cdf(value, *args, **kwargs))

    def survival_function(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The probability of more than `value`."""
        if self._defines("survival_function"):
            return self._evaluate("survival_function", value, *args, **kwargs)
        if self._defines("log_survival"):
            return ops.exp(self.log_survival(value, *args, **kwargs))
        return 1.0 - self.cdf(value, *args, **kwargs)

    def log_survival(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of `survival_function`."""
        if self._defines("log_survival"):
            return self._evaluate("log_survival", value, *args, **kwargs)
        return ops.log(self.survival_function(value, *args, **kwargs))

    def mean(self, *args: Any, **kwargs: Any) -> Tensor:
        """The expected value."""
        return self._evaluate("mean", *args, **kwargs)

    def mode(self, *args: Any, **kwargs: Any) -> Tensor:
        """The most likely value."""
        return self._evaluate("mode", *args, **kwargs)

    def var(self, *args: Any, **kwargs: Any) -> Tensor:
        """The variance."""
        if self._defines("sd") and not self._defines("var"):
            return ops.square(self.sd(*args, **kwargs))
        return self._evaluate("var", *args, **kwargs)

    def sd(self, *args: Any, **kwargs: Any) -> Tensor:
        """The standard deviation."""
        return self._evaluate("sd", *args, **kwargs) if self._defines("sd") else ops.sqrt(self.var(*args, **kwargs))

    def entropy(self, *args: Any, **kwargs: Any) -> Tensor:
        """The entropy, in nats."""
        return self._evaluate("entropy", *args, **kwargs)

    def kl_loss(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        """`KL(self ‖ other)`, for another distribution of the kind named `dist`, whose parameters come first."""
        return self._evaluate("kl_loss", dist, *args, **kwargs)

    def cross_entropy(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        """`entropy` plus `kl_loss`."""
        return self._evaluate("cross_entropy", dist, *args, **kwargs)

    def sample(self, *args: Any, **kwargs: Any) -> Tensor:
        """Draw values; the first argument is a shape to put before that of the parameters."""
        return self._evaluate("sample", *args, **kwargs)

    def get_dist_args(self, *args: Any, **kwargs: Any) -> tuple[Tensor, ...]:
        """The parameters."""
        return self._evaluate("get_dist_args", *args, **kwargs)

    def get_dist_type(self) -> str:
        """The name that `kl_loss` knows this kind of distribution by."""
        return self._evaluate("get_dist_type")
