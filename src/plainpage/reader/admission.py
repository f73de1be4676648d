"""The seam through which a door limits the work that its callers cause."""


class Admission:
    """One caller's claim on a fetch or a conversion. This one admits everything.

    A Reader enters it only for real work: never for a cached page, nor to join another's fetch.
    """

    caller = ""
    patient = True
    """Whether to wait for a worker however long that takes."""

    async def __aenter__(self) -> "Admission":
        """Raise RateLimited or Busy to refuse."""
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    def unmetered(self) -> "Admission":
        """The same caller's claim on a worker alone, for a view of a page that it already has."""
        return self

    def hold(self, size: int) -> None:
        """Account for more bytes in memory. Raise Busy to refuse."""
