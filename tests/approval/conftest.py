import pytest

from tests.remembering import read_once
from tests.used_station import cartons, station, used_station  # noqa: F401


@pytest.fixture(scope="module", autouse=True)
def readings_remembered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("edge_app.inspector.read_all", read_once)
        yield
