"""One URL to one Page."""

from plainpage.reader.reader import Reader, Result
from plainpage.reader.sync import read

__all__ = ["Reader", "Result", "read"]
