"""Write WARC files (ISO 28500), one gzip member a record."""

import gzip
import uuid

DATE = "2025-03-04T10:00:00Z"


def response(url, body, status=200, headers="Content-Type: text/html; charset=utf-8\r\n", more=""):
    http = f"HTTP/1.1 {status} X\r\n{headers}\r\n".encode() + (
        body.encode() if isinstance(body, str) else body
    )
    head = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <{uuid.uuid4().urn}>\r\nWARC-Date: {DATE}\r\n"
        f"WARC-Target-URI: {url}\r\nContent-Type: application/http; msgtype=response\r\n{more}"
        f"Content-Length: {len(http)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + http + b"\r\n\r\n", 6)
