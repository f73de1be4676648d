"""Read a calendar date from the ways in which pages write one."""

import datetime
import re
from typing import Final

_MONTH_NAMES: Final = (
    "jan januar january janvier enero gennaio janeiro januari jänner",
    "feb februar february février febrero febbraio fevereiro februari",
    "mar march märz mars marzo março maart",
    "apr april avril abril aprile",
    "may mai mayo maggio maio mei",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october okt oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember décembre diciembre dicembre dezembro",
)
_MONTHS: Final = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
YEAR: Final = re.compile(r"(?:19|20)\d\d")
_DATE: Final = re.compile(
    r"(?<!\d)(?P<y1>\d{4})\s?[-/.年년]\s?(?P<m1>\d\d?)\s?[-/.月월]\s?(?P<d1>\d\d?)(?!\d)"
    r"|\b(?P<d2>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?(?P<m2>[^\W\d]{3,10})\.?,?[ -](?:de )?"
    r"(?P<y2>\d{4})"
    r"|\b(?P<m3>[^\W\d]{3,10})\.? (?P<d3>\d\d?)(?:st|nd|rd|th)?,? (?P<y3>\d{4})"
    r"|\b(?P<d4>\d\d?)(?P<mark>[./-]) ?(?P<m4>\d\d?)(?P=mark) ?(?P<y4>\d{4})"
    r"|^(?P<y5>\d{4})(?P<m5>\d\d)(?P<d5>\d\d)(?:T|$)"
)


def read_date(text: str, language: str | None = None) -> str | None:
    """The first date in the text, in ISO form. One like 01/02/2024 needs a language to tell."""
    for match in _DATE.finditer(text):
        form = (match.lastgroup or "")[-1]
        year, month, day = (match[f"{part}{form}"] for part in "ymd")
        if form == "4" and match["mark"] != "." and month != day and int(day) <= 12:
            if int(month) > 12 or (language or "").lower() == "en-us":
                month, day = day, month
            elif (language or "en").lower() == "en":
                continue
        number = int(month) if month.isdecimal() else _MONTHS.get(month.lower(), 0)
        if YEAR.fullmatch(year) and year > "1970":
            try:
                return datetime.date(int(year), number, int(day)).isoformat()
            except ValueError:
                continue
    return None
