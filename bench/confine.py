"""Hooks for schemathesis: whatever URL it makes up becomes a page of the loopback origin."""

import os
from urllib.parse import quote

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    made_up = (case.query or {}).get("url")
    if made_up is not None:
        text = quote(str(made_up), errors="replace")
        case.query["url"] = f"{os.environ['ORIGIN']}/page/{len(text) % 20}?{text}"
