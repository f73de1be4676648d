import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from plainpage import Settings
from tests.support.processes import Redis, Running
from tests.support.site import Site


@pytest.fixture(autouse=True)
def no_settings_from_the_machine(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("MARKDOWN_", "Z402_", "X402_")) or name in (
            "HOST",
            "PORT",
            "PUBLIC_URL",
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def forbidden():
    """A listener outside the one address that `local` allows. It must see no connection."""
    with Site("127.0.0.2") as running:
        yield running
        assert running.connections == 0


@pytest.fixture
def local():
    return Settings(allow_networks=["127.0.0.1"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return (yield from pytest_runtest_makereport())


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def npm_folder(name):
    folder = Path(__file__).parent / name
    return (
        folder
        if (folder / "node_modules").exists()
        else pytest.skip(f"run npm install in {folder}")
    )


@pytest.fixture
def redis():
    program("redis-server")
    server = Redis()
    yield server
    server.stop()


@pytest.fixture
def serve():
    """Starts the service with the given variables, and stops it afterwards."""
    with ExitStack() as stack:
        yield lambda **variables: stack.enter_context(Running(**variables))


@pytest.fixture(scope="session")
def service():
    """One service for the tests that change nothing in it."""
    with Running(rate_per_min=100_000, public_metrics="true") as running:
        yield running
