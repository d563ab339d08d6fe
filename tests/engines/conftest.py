import sys

import pytest

from tests.engines.stand_in import Box


@pytest.fixture
def box(monkeypatch):
    """A machine with a stand-in for TensorRT and its GPU."""
    box = Box()
    for name, module in box.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return box
