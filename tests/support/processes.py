"""The real service and a real Redis, as processes on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

SERVE = [sys.executable, "-m", "plainpage", "serve"]
_DEFAULTS = {"PORT": "0", "MARKDOWN_ALLOW_NETWORKS": "127.0.0.1", "MARKDOWN_CONVERT_WORKERS": "1"}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def environment(variables):
    """Lower-case names are MARKDOWN_* settings."""
    named = {n if n.isupper() else f"MARKDOWN_{n.upper()}": str(v) for n, v in variables.items()}
    return os.environ | _DEFAULTS | named


def failed_start(**variables):
    done = subprocess.run(
        SERVE, env=environment(variables), capture_output=True, text=True, timeout=60, check=False
    )
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr.splitlines()[-1]


class Running:
    def __init__(self, command=SERVE, **variables):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command, env=environment(variables), stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        self.ready_line = self.process.stdout.readline().strip()
        assert self.ready_line, self.log
        self.origin = self.ready_line.split()[3]
        self.http = httpx.Client(base_url=self.origin, timeout=30, trust_env=False)

    @property
    def log(self):
        return Path(self._log.name).read_text()

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def read(self, url, headers=None, **parameters):
        parameters = parameters if url is None else {"url": url, **parameters}
        return self.http.get("/v1/markdown", params=parameters, headers=headers)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()
            self._log.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tempfile.gettempdir())
        assert any(b"ready to accept" in line.lower() for line in self._process.stdout)

    def stop(self):
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()
