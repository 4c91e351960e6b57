import { fragment } from "./fragments.js";

const content = document.getElementById("content");
let token = "";
let asked = 0; // answers can overtake each other; only the newest counts

async function open() {
  // Out of the address bar, so that it is not copied, bookmarked or printed; a reload still works.
  token = location.hash.slice(1) || history.state?.token || "";
  history.replaceState({ token }, "", location.pathname);
  const turn = ++asked;
  content.replaceChildren(); // never one patient's figures under another's link
  const { html } = await fragment("explain", new URLSearchParams({ token }));
  if (turn === asked) content.innerHTML = html;
}

async function recalculate(form) {
  const turn = ++asked;
  const fields = new URLSearchParams([...new FormData(form), ["token", token]]);
  const { status, html } = await fragment("explain/sensitivity", fields);
  if (turn !== asked) return;
  (status === 410 ? content : document.getElementById("sensitivity")).innerHTML = html;
}

let pause;
for (const type of ["input", "reset", "submit"]) {
  content.addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    clearTimeout(pause);
    pause = setTimeout(recalculate, 300, event.target.closest("form"));
  });
}
addEventListener("hashchange", open);
open();
