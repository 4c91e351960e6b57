"""The container's health check. A slim image has no curl."""

import os
import ssl
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection


def alive(port: int) -> bool:
    # The certificate names the public host, and nothing is sent that needs protecting.
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    for connection in (
        HTTPConnection("127.0.0.1", port, timeout=4),
        HTTPSConnection("127.0.0.1", port, timeout=4, context=anyone),
    ):
        with suppress(OSError, HTTPException):
            connection.request("GET", "/health/live")
            if connection.getresponse().status == 200:
                return True
    return False


if __name__ == "__main__":
    raise SystemExit(not alive(int(os.environ["COVID_RISK_SERVER__PORT"])))
