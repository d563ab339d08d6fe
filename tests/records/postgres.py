"""A PostgreSQL of the tests' own, on a Unix socket in a temporary folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


class Cluster:
    def __init__(self, folder):
        self.folder, self._numbers = folder, itertools.count()
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        # It refuses to run as root.
        self._user = "postgres" if os.getuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--username=plant", "--encoding=UTF8", "--no-sync")

    def _run(self, program, *arguments):
        call = [self._programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(call, user=self._user, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        options = f"-c listen_addresses= -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        """As in a crash."""
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self):
        name = f"plant_{next(self._numbers)}"
        query(self._url("postgres"), f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://plant@/{name}?host={self.folder}"


def query(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
