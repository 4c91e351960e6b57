"""A loopback FHIR server that misbehaves as a test tells it to, and notes each request."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Exchange(BaseHTTPRequestHandler):
    @property
    def kind(self):
        return urlsplit(self.path).path.split("/")[2]

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.path).query))

    def do_GET(self):
        self.server.seen.append(self)
        with suppress(ConnectionError):  # the service hangs up at its deadline
            if self.server.quirk(self) is None:
                self.reply(self.server.answer(self))

    def reply(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)
        return True

    def log_message(self, *_):
        pass


class FhirServer(ThreadingHTTPServer):
    """`quirk` sees each request first, and returns None to let it be answered properly."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.base = f"http://127.0.0.1:{self.server_port}/fhir"
        self.reset()

    def reset(self, resources=()):
        self.resources, self.seen, self.page_size = list(resources), [], 1000
        self.quirk = lambda exchange: None

    def answer(self, exchange):
        found = [each for each in self.resources if each["resourceType"] == exchange.kind]
        if exchange.kind == "Patient":
            return found[0]
        return self.page(exchange.kind, exchange.query, found)

    def page(self, kind, query, found):
        for name in query.keys() & {"category", "code"}:
            codes = [json.dumps(token.rpartition("|")[2]) for token in query[name].split(",")]
            found = [r for r in found if any(code in json.dumps(r.get(name)) for code in codes)]
        if since := query.get("date", "")[2:12]:
            found = [each for each in found if each["effectiveDateTime"] >= since]
        start = int(query.get("offset", 0))
        end = start + self.page_size
        following = f"{self.base}/{kind}?{urlencode(query | {'offset': end})}"
        return {
            "resourceType": "Bundle",
            "type": "searchset",
            "total": len(found),
            "link": [{"relation": "next", "url": following}] * (end < len(found)),
            "entry": [{"resource": each} for each in found[start:end]],
        }


@contextmanager
def fhir_server():
    with FhirServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
