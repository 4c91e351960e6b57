// The service renders and escapes all HTML; the scripts only fetch it and put it in place.

export function problem(text) {
  const message = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  message.textContent = text;
  return message.outerHTML;
}

// Resolves to { status, html }, with a message to show when there is no proper answer.
export async function fragment(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body });
    const isHtml = response.headers.get("Content-Type")?.startsWith("text/html");
    const html = isHtml && response.status < 500
      ? await response.text()
      : problem(`The service answered with status ${response.status}. Try again.`);
    return { status: response.status, html };
  } catch {
    return { status: 0, html: problem("The service cannot be reached. Try again.") };
  }
}
