"""The real `labelgate plant`, in its own process."""

import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2

from edge_app.maintenance.control import submit
from edge_app.maintenance.user_commands import AddUser
from tests.station.rig import LABELGATE
from tests.touchscreen.office import PIN, pin_hash


@contextmanager
def plant_page(url):
    """Yields a client that is signed in as quality."""
    with tempfile.TemporaryDirectory() as folder:
        for role in ("operator", "quality"):
            submit(Path(folder), AddUser(who="test", name=role, role=role, pin_hash=pin_hash(PIN)))
        call = [*LABELGATE, "plant", "--port", "0", "--database", url, "--station", folder]
        with subprocess.Popen(call, stderr=subprocess.PIPE, text=True) as server:
            try:
                said = server.stderr.readline()
                address = re.search(r"http://\S+", said)
                assert address, said
                with httpx2.Client(base_url=address[0], timeout=90, trust_env=False) as client:
                    client.post("/api/session", json={"name": "quality", "pin": PIN})
                    yield client
            finally:
                server.terminate()
