"""The handle that datasets and `map` take as `cache`."""

from mindspore._checks import check_bool, check_int


class DatasetCache:
    """Names a session of MindSpore's cache server. There is no such server here, so rows are computed anew."""

    def __init__(
        self,
        session_id: int,
        size: int = 0,
        spilling: bool = False,
        hostname: str | None = None,
        port: int | None = None,
        num_connections: int | None = None,
        prefetch_size: int | None = None,
    ) -> None:
        self.session_id = check_int("DatasetCache", "session_id", session_id, 0)
        self.size, self.spilling = (
            check_int("DatasetCache", "size", size, 0),
            check_bool("DatasetCache", "spilling", spilling),
        )
        self.hostname, self.port, self.num_connections, self.prefetch_size = (
            hostname,
            port,
            num_connections,
            prefetch_size,
        )
