const byId = (id) => document.getElementById(id);

const SHOWN = new Set(
  "p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong del sup sub br hr table thead tbody tr th td div span a".split(" "),
);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A converted page is a stranger's. Its rendering is copied from an inert document, with only
// known tags and no attribute but a link's checked target.
function copyOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const tag = node.localName;
  if (tag === "input") return node.hasAttribute("checked") ? "☑ " : "☐ ";
  if (tag === "img") return element("mark", `Image: ${node.getAttribute("alt") || "no description"}`);
  if (!SHOWN.has(tag)) return node.nodeType === Node.ELEMENT_NODE ? node.textContent : "";
  const copy = element(tag);
  for (const child of node.childNodes) copy.append(copyOf(child));
  if (tag === "ol") copy.start = node.start;
  if (tag === "a" && /^(https?|mailto):/i.test(node.getAttribute("href"))) {
    Object.assign(copy, { href: node.getAttribute("href"), target: "_blank", rel: "noopener noreferrer" });
  }
  return copy;
}

function show({ page, text, html, sourceTokens }) {
  const saved = Math.max(sourceTokens - page.tokens, 0);
  byId("tokens").textContent = `≈ ${page.tokens.toLocaleString()}`;
  byId("saved").textContent = `≈ ${saved.toLocaleString()} (${Math.round((100 * saved) / (sourceTokens || 1))}%)`;
  byId("method").textContent = page.provenance.method.replace("_", " ");
  byId("warnings").replaceChildren(...page.warnings.map((warning) => element("li", warning.message)));
  byId("steps").replaceChildren(
    ...page.provenance.steps.map((step) => element("li", element("b", step.method), " ", step.outcome)),
  );
  byId("markdown").textContent = text;
  const rendered = byId("rendered");
  rendered.replaceChildren();
  for (const node of new DOMParser().parseFromString(`<body>${html}`, "text/html").body.childNodes) {
    rendered.append(copyOf(node));
  }
  byId("result").hidden = false;
}

function fail(message) {
  byId("error").textContent = message;
  byId("error").hidden = false;
}

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("error").hidden = byId("result").hidden = byId("read").disabled = true;
  const key = byId("key").value.trim();
  try {
    const response = await fetch(`preview?${new URLSearchParams({ url: byId("url").value.trim() })}`, {
      headers: key ? { Authorization: `Bearer ${key}` } : {},
    });
    const body = await response.json();
    if (response.status === 401) byId("key").hidden = false;
    if (response.ok) show(body);
    else fail(`${body.message ?? "The page could not be read."} (${body.error})`);
  } catch {
    fail("The service did not answer. Is it still running?");
  }
  byId("read").disabled = false;
});

byId("copy").addEventListener("click", async () => {
  // The clipboard needs https or localhost. Elsewhere the text is selected, ready to copy.
  getSelection().selectAllChildren(byId("markdown"));
  const copied = await navigator.clipboard?.writeText(byId("markdown").textContent).then(() => true, () => false);
  if (copied) getSelection().removeAllRanges();
  byId("copy").textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (byId("copy").textContent = "Copy"), 1500);
});
