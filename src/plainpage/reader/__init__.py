"""One URL to one Page."""

from plainpage.reader.reader import Reader
from plainpage.reader.sync import read

__all__ = ["Reader", "read"]
