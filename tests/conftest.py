import pytest

from edge_app.reader.models import load_models
from edge_app.records.writer import Writer
from tests.remembering import RememberingEngine


@pytest.fixture(scope="session", autouse=True)
def networks_remembered():
    with pytest.MonkeyPatch.context() as patch:
        for module in ("models", "networks"):
            patch.setattr(f"edge_app.reader.{module}.OnnxRuntimeEngine", RememberingEngine)
        yield


@pytest.fixture(scope="session")
def models():
    return load_models(None)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """To copy, which is quicker than running the migrations."""
    with Writer(tmp_path_factory.mktemp("empty")) as writer:
        return writer.path
