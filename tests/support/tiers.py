"""The two tiers of tests, as a pytest plugin.

A test belongs to the wider tier if it uses the fixture `all_tier`, which it usually does through another: a real
host, the browser or an embedding model. The slowest tests of kills and locks use it directly. Such
tests are deselected unless `--all` is given.
"""

import sys

import pytest


@pytest.fixture(scope="session")
def all_tier(pytestconfig):
    """Mark whatever uses this as slow, or as needing more than packages from PyPI."""
    assert pytestconfig.getoption("--all"), "A default test asks for this while it runs. Name it among its fixtures."


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests with real hosts, a browser and models")


def pytest_report_header(config):
    if config.getoption("--all"):
        return "tier: all"
    return "tier: default (--all adds real hosts, the browser and embedding models)"


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[each for each in items if "all_tier" in each.fixturenames])
        items[:] = [each for each in items if "all_tier" not in each.fixturenames]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _without_skip(item.config, (yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _without_skip(collector.config, (yield))


def _without_skip(config, report):
    """Turn a skip into a failure under `--all`. Every test can run on Linux, so there a skip is a missing part."""
    if report.skipped and config.getoption("--all") and sys.platform == "linux" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"With --all nothing may be skipped. {report.longrepr[2]}"
    return report
