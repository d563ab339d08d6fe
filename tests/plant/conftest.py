from contextlib import closing

import pytest

from tests.plant.mosquitto import Broker
from tests.records.conftest import writer  # noqa: F401
from tests.touchscreen.conftest import browser, office, open_office, open_panel  # noqa: F401


@pytest.fixture(scope="session")
def cluster():
    from tests.records.postgres import running_cluster

    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def url(cluster):
    return cluster.new_database()


@pytest.fixture
def broker(tmp_path_factory):
    with closing(Broker(tmp_path_factory.mktemp("broker"))) as broker:
        yield broker
