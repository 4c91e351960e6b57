import { fragment, problem } from "./fragments.js";

const byId = (id) => document.getElementById(id);
const form = byId("patient");
const result = byId("result");
// A new user for each visit, so that a card dismissed earlier is not still held back.
const user = `Practitioner/sandbox-${Date.now()}`;
const LONGEST_SHOWN = 200_000; // characters; a long stay's request would freeze the page
let service = "";
let calling = false;

function post(path, body) {
  return fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

function showJson(id, value) {
  const text = JSON.stringify(value, null, 2);
  byId(id).textContent = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}\n…` : text;
  byId(id).parentElement.hidden = false;
}

async function call() {
  const fields = new FormData(form);
  fields.set("user", user);
  const built = await fetch("try/request", { method: "POST", body: fields });
  if (!built.ok) return refusal(built);
  service = built.headers.get("Content-Location");
  const request = await built.text();

  const start = performance.now();
  const answer = await post(service, request);
  const response = await answer.clone().text();
  const took = Math.round(performance.now() - start);

  byId("timing").textContent = `POST /${service} answered ${answer.status} in ${took} ms.`;
  showJson("request", JSON.parse(request));
  showJson("response", JSON.parse(response));
  byId("feedback").parentElement.hidden = true;
  byId("exchange").hidden = false;
  return answer.ok ? (await fragment("try/result", response)).html : refusal(answer);
}

// Every refusal is an OperationOutcome.
async function refusal(answer) {
  const [issue] = (await answer.json()).issue;
  return problem(issue.diagnostics ?? issue.details?.text ?? `Status ${answer.status}.`);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (calling) return;
  calling = true;
  byId("exchange").hidden = true;
  result.textContent = "Calling the service…";
  result.innerHTML = await call().catch(() => problem("The service gave no answer. Is it running?"));
  calling = false;
  result.focus();
});

result.addEventListener("click", async ({ target }) => {
  const card = target.closest("button")?.closest(".card");
  if (!card) return;
  const reason = card.querySelector("select").selectedOptions[0];
  const { suggestion } = target.dataset;
  const entry = {
    card: card.dataset.uuid,
    outcome: suggestion ? "accepted" : "overridden",
    outcomeTimestamp: new Date().toISOString(),
  };
  if (suggestion) {
    entry.acceptedSuggestions = [{ id: suggestion }];
  } else if (reason.value) {
    entry.overrideReason = { reason: { system: reason.dataset.system, code: reason.value } };
  }
  const answer = await post(`${service}/feedback`, JSON.stringify({ feedback: [entry] })).catch(() => null);
  showJson("feedback", { feedback: [entry] });
  if (!answer?.ok) {
    card.insertAdjacentHTML("beforeend", problem("The feedback was not taken. Try again."));
    return;
  }
  card.textContent = suggestion
    ? "Accepted, and the feedback was sent. An EHR would now save the RiskAssessment."
    : "Dismissed, and the feedback was sent. Open the chart again: the card stays away.";
  card.className = "panel";
  result.focus();
});

function showSource() {
  for (const radio of form.elements.source) {
    form.elements[`${radio.value}-fields`].disabled = !radio.checked;
  }
}
form.addEventListener("change", showSource);
showSource();

addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dropping");
});
addEventListener("dragleave", () => form.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  form.elements.source.value = "file";
  form.elements.file.files = event.dataTransfer.files;
  showSource();
  form.requestSubmit();
});
