"""How long work says how far it is, and is told to stop."""


class Cancelled(Exception): ...


class Progress:
    """Shared with a worker, which calls `report` and is stopped by it after a Cancel."""

    def __init__(self) -> None:
        self.part, self.cancelled = 0.0, False

    def report(self, part: float) -> None:
        self.part = part
        if self.cancelled:
            raise Cancelled
