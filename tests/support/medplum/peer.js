// Medplum's FHIR router on a free loopback port, which it prints. Beside /fhir:
//   POST /hook-request {service, context}: the request that Medplum's hook client builds
//   POST /validate RESOURCE: the errors that Medplum's validator finds
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import * as core from '@medplum/core';
import { readJson } from '@medplum/definitions';
import { FhirRouter, MemoryRepository, makeSimpleRequest } from '@medplum/fhir-router';

core.indexStructureDefinitionBundle(readJson('fhir/r4/profiles-types.json'));
core.indexStructureDefinitionBundle(readJson('fhir/r4/profiles-resources.json'));
core.indexSearchParameterBundle(readJson('fhir/r4/search-parameters.json'));

const TOKEN = process.argv[2];
const router = new FhirRouter();
const repository = new MemoryRepository();
let largestPage = 1000;
let origin;

// The router makes no next links.
async function fhir(method, url, body) {
  const searching = method === 'GET' && url.search;
  const count = Math.min(Number(url.searchParams.get('_count') ?? 20), largestPage);
  if (searching) url.searchParams.set('_count', count);
  const request = makeSimpleRequest(method, url.pathname.slice('/fhir'.length) + url.search, body);
  const [outcome, result] = await router.handleRequest(request, repository);
  const offset = Number(url.searchParams.get('_offset') ?? 0) + count;
  if (searching && result && offset < result.total) {
    url.searchParams.set('_offset', offset);
    result.link = [{ relation: 'next', url: url.href }];
  }
  return [core.getStatus(outcome), result ?? outcome];
}

async function answer(request) {
  const url = new URL(request.url, origin);
  const body = JSON.parse((await text(request)) || 'null');
  if (url.pathname === '/hook-request') {
    const client = new core.MedplumClient({ baseUrl: origin, fhirUrlPath: 'fhir', accessToken: TOKEN });
    const user = { resourceType: 'Practitioner', id: 'synthetic' };
    return [200, await core.buildCdsRequest(client, user, body.service, body.context)];
  }
  if (url.pathname === '/validate') {
    try {
      return [200, core.validateResource(body).filter((issue) => issue.severity === 'error')];
    } catch (error) {
      return [200, error.outcome.issue];
    }
  }
  if (url.pathname === '/largest-page') return [200, (largestPage = body)];
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, core.unauthorized];
  return fhir(request.method, url, body);
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [500, String(error)]);
  response.writeHead(status, { 'Content-Type': 'application/fhir+json' }).end(JSON.stringify(body));
}).listen(0, '127.0.0.1', () => {
  origin = `http://127.0.0.1:${server.address().port}/`;
  console.log(origin);
});
