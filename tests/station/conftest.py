import pytest

from tests.station.rig import HAS_VIEWS, Rig, Stock


@pytest.fixture(scope="session")
def stock(tmp_path_factory, models):
    return Stock.make(tmp_path_factory.mktemp("stock"), models)


@pytest.fixture(scope="session")
def stock_with_views(stock, tmp_path_factory, models):
    return stock.with_views(tmp_path_factory.mktemp("views"), models)


@pytest.fixture
def build_rig(request, tmp_path):
    rigs = []

    def build(has_views=HAS_VIEWS, **options):
        stock = request.getfixturevalue("stock_with_views" if has_views else "stock")
        rigs.append(Rig(stock, tmp_path, **options))
        return rigs[-1]

    yield build
    for rig in rigs:
        rig.parts.close()


@pytest.fixture
def ready_rig(build_rig):
    def start(**options):
        rig = build_rig(**options)
        rig.start()
        rig.wait_for_ready()
        return rig

    return start
