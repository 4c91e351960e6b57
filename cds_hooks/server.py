"""gunicorn around an app that is already loaded, so that a worker is ready as soon as it forks."""

import gc
import os
import ssl
from collections.abc import Sequence
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.http.unreader import SocketUnreader

from cds_hooks.local import Chore
from cds_hooks.logs import LOGGING, log
from cds_hooks.settings import ServerSettings, Tls
from modeling.errors import InputError

GRACE_SECONDS = 25  # inside the 30 that Kubernetes allows
IN_MEMORY = "/dev/shm"
REBALANCE_EVERY = 100  # requests


def _tls_context(tls: Tls) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tls.client_ca)
        context.load_cert_chain(tls.certificate, tls.key, password="")
    except OSError as error:
        raise InputError(
            f"Correct server.tls: give a PEM certificate and its unencrypted key ({error})."
        ) from error
    if tls.client_ca:
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def _rebalance(worker: Any, request: Any) -> None:
    """A kept-alive connection stays with its worker, so one could be left with all of the load."""
    if worker.nr % REBALANCE_EVERY == REBALANCE_EVERY - 1:
        request.force_close()


def _collect_garbage() -> None:
    """Werkzeug's router leaves a small cycle on each call, and our threshold is seldom reached."""
    gc.collect(0)


class _NoAccessLog(Logger):  # type: ignore[misc]
    access_log_enabled = False  # it would quote URLs; the gate logs each request instead


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, chores: Sequence[Chore], settings: ServerSettings) -> None:
        self._app = app
        self._chores = [*chores, Chore(_collect_garbage, seconds=5)]
        self._settings = settings
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        self._address = f"{host}:{settings.port}"
        self.url = f"{'https' if settings.tls else 'http'}://{self._address}"
        super().__init__()

    def load_config(self) -> None:
        settings = self._settings
        options: dict[str, Any] = {
            "bind": self._address,
            "workers": settings.workers,
            "worker_class": "gthread",
            "threads": settings.threads,
            "preload_app": True,
            "keepalive": 75,  # longer than load balancers keep an idle connection
            "graceful_timeout": GRACE_SECONDS,
            "control_socket_disable": True,
            "logconfig_dict": LOGGING,
            "logger_class": _NoAccessLog,
            "pre_request": _rebalance,
            "post_worker_init": lambda _: self._start_chores(),
            "worker_exit": lambda _, __: self._stop_chores(),
        }
        if os.access(IN_MEMORY, os.W_OK):  # a worker touches its heartbeat file on every call
            options["worker_tmp_dir"] = IN_MEMORY
        if tls := settings.tls:
            context = _tls_context(tls)
            options |= {
                "certfile": str(tls.certificate),
                "keyfile": str(tls.key),
                "ssl_context": lambda _, __: context,
            }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        # A long chart is a great many dicts and no cycles: collecting as they are made is waste.
        gc.freeze()
        gc.set_threshold(200_000)
        # gunicorn copies all that it has received for each 64 kB of it that Werkzeug reads.
        SocketUnreader.max_body_chunk = 2**16
        return self._app

    def _start_chores(self) -> None:
        for chore in self._chores:
            chore.start()
        log("worker-ready")

    def _stop_chores(self) -> None:
        for chore in self._chores:
            chore.stop()
