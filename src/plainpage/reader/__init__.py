"""One URL to one Page."""

from plainpage.reader.reader import Reader, Result
from plainpage.reader.sync import extract, read

__all__ = ["Reader", "Result", "extract", "read"]
