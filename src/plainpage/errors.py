"""Every failure is a PageError, with a stable `code` and the HTTP status that stands for it.

Messages are our own words. They never quote a page or name a resolved address, so any door may
show them to any caller.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar


class PageError(Exception):
    code: ClassVar[str] = "error"
    status: ClassVar[int] = 500

    def __init__(
        self, message: str, upstream_status: int | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.upstream_status = upstream_status
        self.retry_after = retry_after

    def to_dict(self) -> dict[str, Any]:
        body: dict[str, Any] = {"error": self.code}
        if self.upstream_status is not None:
            body["upstreamStatus"] = self.upstream_status
        return body | {"message": self.message} if self.message else body


class InvalidURL(PageError):
    code, status = "invalid_url", 400


class InvalidOption(PageError):
    code, status = "invalid_option", 400


class InvalidSetting(InvalidOption):
    """The operator's mistake, not a caller's. The message starts with the setting's name."""


class Unauthorized(PageError):
    code, status = "unauthorized", 401


class ForbiddenOrigin(PageError):
    code, status = "forbidden_origin", 403


class BlockedAddress(PageError):
    code, status = "blocked_address", 403


class RobotsDisallowed(PageError):
    code, status = "robots_disallowed", 403


class NotFound(PageError):
    code, status = "not_found", 404


class MethodNotAllowed(PageError):
    code, status = "method_not_allowed", 405

    def __init__(self, allow: str) -> None:
        super().__init__("")
        self.allow = allow


class PaymentInFlight(PageError):
    code, status = "payment_in_flight", 409


class CursorExpired(PageError):
    code, status = "cursor_expired", 410


class TooLarge(PageError):
    code, status = "too_large", 413

    @classmethod
    def over(cls, limit: int) -> "TooLarge":
        return cls(f"The document is over {limit:,} bytes. MARKDOWN_MAX_BYTES sets that limit.")


class UnsupportedContentType(PageError):
    code, status = "unsupported_content_type", 415


class NeedsRendering(PageError):
    code, status = "needs_rendering", 422


class NoContent(PageError):
    code, status = "no_content", 422


class RateLimited(PageError):
    code, status = "rate_limited", 429


class FetchFailed(PageError):
    code, status = "fetch_failed", 502


class ConvertFailed(PageError):
    code, status = "convert_failed", 502


class BlockedBySite(PageError):
    code, status = "blocked_by_site", 502


class FacilitatorFailed(PageError):
    code, status = "facilitator_failed", 502
    reason = "unexpected_verify_error"
    """As x402 names it."""


class Busy(PageError):
    code, status = "busy", 503

    @classmethod
    def now(cls) -> "Busy":
        return cls("There is no room for this request just now. Try again.", retry_after=1)


class NotReady(PageError):
    code, status = "not_ready", 503


class FetchTimeout(PageError):
    code, status = "fetch_timeout", 504


def missing_extra(extra: str, needed_for: str) -> InvalidSetting:
    cure = f'In a clone of plainpage, run: pip install ".[{extra}]"'
    return InvalidSetting(f"{needed_for}: needs the {extra} extra. {cure}")


@contextmanager
def needing_extra(extra: str, needed_for: str) -> Iterator[None]:
    """Around the imports of what an extra installs."""
    try:
        yield
    except ImportError:
        raise missing_extra(extra, needed_for) from None
