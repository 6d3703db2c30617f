"""The exceptions that scripts catch."""


class CodedException(Exception):
    def __init__(self, code: int, error_info: str = "") -> None:
        super().__init__(code, error_info)
        self.code, self.error_info = code, error_info

    def __str__(self) -> str:
        return f"[msprobe] {self.error_info}"


class MsprobeException(CodedException):
    """A bad setting or argument, or a call at the wrong time."""

    INVALID_PARAM_ERROR = 0
    INTERFACE_USAGE_ERROR = 3


class ScopeException(CodedException):
    """A `scope` that does not suit the level."""

    InvalidScope = 1
