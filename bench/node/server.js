// The usual way to build this service in Node: fetch, jsdom, Readability, Turndown.
import { createServer } from "node:http";
import { Readability } from "@mozilla/readability";
import { JSDOM, VirtualConsole } from "jsdom";
import TurndownService from "turndown";

const turndown = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced" });
const server = createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost").searchParams.get("url");
  try {
    const { window } = new JSDOM(await (await fetch(url)).text(), { url, virtualConsole: new VirtualConsole() });
    const article = new Readability(window.document).parse();
    response.end(JSON.stringify({ title: article?.title, markdown: turndown.turndown(article?.content ?? "") }));
    window.close();
  } catch {
    response.writeHead(502).end("{}");
  }
});
server.listen(0, "127.0.0.1", () => console.log(`node listening on http://127.0.0.1:${server.address().port}`));
