import os

import pytest

from plainpage import Settings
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
