"""Starts the real service, sends it the synthetic examples, prints their cards, and stops it."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import requests
from rich.console import Console, Group
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from cds_hooks.examples import load_examples
from covid_risk.shipped import CONFIG

COVID_RISK = [sys.executable, "-m", "covid_risk"]
BORDERS = {"info": "blue", "warning": "yellow", "critical": "red"}
START_SECONDS = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(client: requests.Session, url: str, service: subprocess.Popen, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while service.poll() is None and time.monotonic() < deadline:
        try:
            client.get(url, timeout=START_SECONDS).raise_for_status()
        except requests.ConnectionError:
            time.sleep(0.1)
        else:
            return
    sys.exit(f"The service did not start:\n{log.read_text()}")


def show(console: Console, title: str, cards: list[dict[str, Any]]) -> None:
    for card in cards:
        content = Group(Text(card["summary"], "bold"), "", Markdown(card["detail"]))
        indicator = card["indicator"]
        border = BORDERS[indicator]
        console.print(Panel(content, title=title, subtitle=indicator, border_style=border), "")
    if not cards:
        console.print(f"{title}: no card.\n", highlight=False)


def main(folder: Path) -> None:
    subprocess.run([*COVID_RISK, "examples", folder], check=True, stdout=subprocess.DEVNULL)
    port, log = free_port(), folder / "serve.log"
    services = f"http://127.0.0.1:{port}/cds-services"
    console = Console(width=min(Console().width, 100))
    with log.open("w") as output, requests.Session() as client:
        client.trust_env = False  # no proxy stands between us and our own loopback
        command = [*COVID_RISK, "serve", "--sandbox", "--port", str(port)]
        service = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            wait_for(client, services, service, log)
            for patient, example in load_examples(CONFIG).items():
                request = json.loads((folder / "requests" / f"{patient}.json").read_bytes())
                response = client.post(f"{services}/covid-mortality-risk", json=request, timeout=30)
                response.raise_for_status()
                show(console, example.title, response.json()["cards"])
        finally:
            service.terminate()
            service.wait()
    print("These patients are synthetic. To see the cards in a browser, with their explanations:")
    print(f"  {Path(sys.executable).with_name('covid-risk')} serve --sandbox")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
