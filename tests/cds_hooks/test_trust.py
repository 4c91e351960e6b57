import time

import jwt
import pytest
import requests

from tests.support.fhir_server import fhir_server
from tests.support.hooks import hook_request, inpatient
from tests.support.service import FEEDBACK, PATIENT_VIEW, Issuer, eventually, serve

DISCOVERY = "/cds-services"


def discover(service, token):
    return requests.get(service.url + DISCOVERY, headers={"Authorization": f"Bearer {token}"})


def assert_bare_401(response):
    assert (response.status_code, response.content) == (401, b"")
    assert response.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize(
    "route",
    [DISCOVERY, PATIENT_VIEW, FEEDBACK, "/assess", "/metrics", "/openapi.json", "/elsewhere"],
)
def test_every_route_needs_a_token(production, route):
    assert_bare_401(requests.get(production.url + route))
    assert_bare_401(requests.post(production.url + route, json={}))


def test_the_metrics_token_opens_the_metrics_alone(production):
    headers = {"Authorization": "Bearer a-token-for-prometheus"}
    assert requests.get(f"{production.url}/metrics", headers=headers).status_code == 200
    assert_bare_401(requests.get(production.url + DISCOVERY, headers=headers))


@pytest.mark.parametrize(
    "claims",
    [
        {"exp": -1},
        {"exp": 7200},
        {"iat": 600},
        {"nbf": 600},
        {"exp": None},
        {"iat": None},
        {"jti": None},
        {"aud": None},
        {"jti": "\ud800"},
        {"tenant": ["a"]},
        {"aud": "https://cds.example.org/risk/cds-services/covid-mortality-risk"},
        {"aud": "https://other.example.org/cds-services"},
        {"header": {"kid": "another"}},
        {"header": {"typ": "at+jwt"}},
    ],
    ids=ascii,
)
def test_a_faulty_token_is_refused(production, claims):
    claims = {k: int(time.time()) + v if isinstance(v, int) else v for k, v in claims.items()}
    assert_bare_401(
        discover(production, production.issuer.token(production.public_url + DISCOVERY, **claims))
    )


def test_the_audience_is_the_public_url_and_not_the_host_called(production):
    issuer, public = production.issuer, production.public_url + DISCOVERY
    assert discover(production, issuer.token(["other", public], iat=int(time.time()) + 20)).ok
    assert_bare_401(discover(production, issuer.token(production.url + DISCOVERY)))


def test_forged_tokens_are_refused(production):
    issuer, audience = production.issuer, production.public_url + DISCOVERY
    claims = jwt.decode(issuer.token(audience), options={"verify_signature": False})
    forgeries = ["", "a.b.c", "é", jwt.encode(claims, None, "none", {"kid": issuer.kid})]
    forgeries.append(jwt.encode(claims, str(issuer.jwks()), "HS384", {"kid": issuer.kid}))
    for forger in (Issuer(), Issuer(algorithm="RS384"), Issuer("https://stranger.example.org")):
        forgeries.append(forger.token(audience, {"kid": issuer.kid}))
    for token in forgeries:
        assert_bare_401(discover(production, token))


def test_a_token_works_once_whichever_worker_gets_it(production):
    token = production.issuer.token(production.public_url + DISCOVERY)
    statuses = []
    for worker in production.workers() * 2:
        worker.suspend()  # so that the other one answers
        try:
            statuses.append(discover(production, token).status_code)
        finally:
            worker.resume()
    assert statuses == [200, 401, 401, 401]


def test_cors_is_for_listed_origins_and_covers_errors(production):
    url, listed = production.url + PATIENT_VIEW, {"Origin": "https://ehr.example.org"}
    preflight = requests.options(url, headers={**listed, "Access-Control-Request-Method": "POST"})
    assert preflight.status_code == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == "Authorization, Content-Type"
    error = requests.post(url, headers=listed)
    assert error.headers["Access-Control-Allow-Origin"] == listed["Origin"]
    for origin in ("https://sandbox.cds-hooks.org", "https://ehr.example.org.evil.example"):
        answer = requests.options(url, headers={"Origin": origin})
        assert "Access-Control-Allow-Origin" not in answer.headers


class TestTwoIssuers:
    """One is as Epic is: RS384, a key set by URL, and an audience and subject typed in by hand."""

    @pytest.fixture(scope="class")
    @classmethod
    def site(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("issuers")
        epic, other = Issuer("https://epic.example.org", "RS384"), Issuer()
        with fhir_server() as keys:
            keys.quirk = lambda exchange: exchange.reply(epic.jwks())
            clients = [
                {
                    "issuer": epic.name,
                    "jwks_url": f"{keys.base}/keys",
                    "audiences": ["typed-in"],
                    "subject": "client-id",
                },
                other.trusted(folder, tenants=["north", "south"]),
            ]
            settings = {"clients": clients, "limits": {"calls_per_second": 15}}
            with serve(folder, site=settings, issuer=other) as service:
                yield service, epic, other, keys

    def test_audience_subject_and_key_set_belong_to_their_issuer(self, site):
        service, epic, other, keys = site
        jku = {"jku": f"{keys.base}/keys"}
        assert discover(service, epic.token("typed-in", jku, sub="client-id")).ok
        assert_bare_401(discover(service, epic.token("typed-in", sub="another-app")))
        assert_bare_401(discover(service, other.token("typed-in", tenant="north")))
        assert_bare_401(discover(service, other.token("typed-in", iss=epic.name, sub="client-id")))

    def test_only_listed_tenants_are_admitted(self, site):
        service, request = site[0], hook_request(inpatient())
        assert service.cards(request, tenant="north")
        assert_bare_401(service.call(request, tenant="west"))
        assert_bare_401(service.call(request))

    def test_a_tokens_own_key_set_is_never_fetched(self, site):
        service, epic, *_ = site
        with fhir_server() as elsewhere:
            token = epic.token("typed-in", {"jku": f"{elsewhere.base}/keys"}, sub="client-id")
            assert_bare_401(discover(service, token))
            assert elsewhere.seen == []

    def test_keys_rotate_and_outlast_an_outage(self, site):
        service, old, _, keys = site
        new = Issuer(old.name, "RS384")
        keys.quirk = lambda exchange: exchange.reply(new.jwks())
        eventually(lambda: discover(service, new.token("typed-in", sub="client-id")).ok)
        assert_bare_401(discover(service, old.token("typed-in", sub="client-id")))

        keys.reset()
        keys.quirk = lambda exchange: exchange.reply(b"", 503)
        for attempt in range(20):
            assert_bare_401(discover(service, new.token("typed-in", {"kid": str(attempt)})))
        assert len(keys.seen) < 5
        assert discover(service, new.token("typed-in", sub="client-id")).ok

    def test_a_client_over_its_rate_holds_up_no_other(self, site):
        service, _, other, _ = site

        def call(tenant):
            return discover(service, other.token(service.url + DISCOVERY, tenant=tenant))

        refusal = next(answer for _ in range(500) if (answer := call("south")).status_code == 429)
        assert refusal.headers["Retry-After"] == "1"
        assert call("north").ok
        eventually(lambda: call("south").ok)
