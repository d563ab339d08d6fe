import pytest


def pytest_runtest_setup(item):
    """Torch's threads spin as they wait for each other, which is slow on a busy machine."""
    if item.get_closest_marker("training"):
        pytest.importorskip("torch").set_num_threads(1)
