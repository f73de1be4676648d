// Every call once, with the official client: node run.js SERVICE SITE
import Firecrawl from "@mendable/firecrawl-js";

const [apiUrl, site] = process.argv.slice(2);
const client = new Firecrawl({ apiKey: "one", apiUrl });
const titles = (job) => job.data.map((page) => page.metadata.title).sort();
const slow = await client.startCrawl(`${site}/slow`);
console.log(
  JSON.stringify({
    scrape: (await client.scrape(`${site}/docs/a`, { formats: ["markdown"] })).metadata.title,
    map: (await client.map(`${site}/docs/`)).links.length,
    crawl: titles(await client.crawl(`${site}/docs/`, { limit: 10, pollInterval: 0.1 })),
    batch: titles(await client.batchScrape([`${site}/docs/a`], { pollInterval: 0.1 })),
    cancel: await client.cancelCrawl(slow.id),
  }),
);
