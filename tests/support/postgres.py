"""A PostgreSQL cluster of the test's own, which it may stop and start."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psutil
import psycopg
import pytest

from tests.support.service import free_port

# PostgreSQL refuses to run as root.
USER = "postgres" if os.geteuid() == 0 else None


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.url = f"postgresql://tester@127.0.0.1:{self.port}"

    def run(self, program, *args, check=True):
        command = [self.programs / program, "-D", self.folder / "data", *args]
        subprocess.run(command, user=USER, cwd=self.folder, check=check, capture_output=True)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.run("pg_ctl", "start", "-w", "-o", options, "-l", self.folder / "log")

    def crash(self):
        self.run("pg_ctl", "stop", "-w", "-m", "immediate", check=False)

    @contextmanager
    def frozen(self):
        """Connections stay open and nothing answers, as behind a failed network."""
        master = psutil.Process(int((self.folder / "data/postmaster.pid").read_text().split()[0]))
        master.suspend()
        processes = master.children()
        try:
            for process in processes:
                process.suspend()
            yield
        finally:
            for process in [*processes, master]:
                process.resume()

    def new_database(self):
        """The URL of an empty schema, which is far quicker to make and remove than a database."""
        name = f"audit_{uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}/postgres?options=-csearch_path%3D{name}"


@contextmanager
def cluster():
    debian = os.pathsep.join(map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))))
    if not (initdb := shutil.which("initdb") or shutil.which("initdb", path=debian)):
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        postgres = Postgres(Path(initdb).parent, Path(folder))
        postgres.run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync")
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.crash()
