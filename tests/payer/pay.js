// Buys pages with the stock @x402/fetch client: node pay.js SERVICE FACILITATOR SITE COUNT
import { generateKeyPairSync, sign } from "node:crypto";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";

const [service, facilitator, site, count] = process.argv.slice(2);
const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const sessionKey = publicKey.export({ format: "der", type: "spki" }).subarray(-32).toString("hex");
const depositTxid = await (await fetch(`${facilitator}/test/deposit`, { method: "POST", body: sessionKey })).json();
let total = 0n;
let recoveries = 0;

const vouchers = {
  scheme: "prepaid-voucher",
  findDefaultAsset: () => ({ asset: "ZEC", decimals: 8, symbol: "ZEC" }),
  async createPaymentPayload(x402Version, { scheme, network, payTo, amount }) {
    const cumulativeZat = String(total + BigInt(amount));
    const signed = ["z402-voucher-v1", scheme, network, payTo, sessionKey, cumulativeZat].join("\n");
    const sig = sign(null, Buffer.from(signed), privateKey).toString("hex");
    return { x402Version, payload: { sessionKey, cumulativeZat, sig, depositTxid } };
  },
  schemeHooks: {
    async onPaymentResponse({ settleResponse, paymentRequired }) {
      const session = settleResponse?.extra?.session ?? paymentRequired?.accepts[0].extra.session;
      if (session) total = BigInt(session.cumulativeZat);
      const reason = settleResponse ? settleResponse.errorReason : paymentRequired?.error;
      if (reason !== "z402_cumulative_mismatch") return undefined;
      recoveries += 1;
      return { recovered: true };
    },
  },
};

const paidFetch = wrapFetchWithPayment(fetch, new x402Client().register("zcash:regtest", vouchers));
let delivered = 0;
for (let page = 0; page < Number(count); page += 1) {
  if (page === 40) total = 3000n; // As if the payer had lost count.
  const response = await paidFetch(`${service}/v1/markdown?${new URLSearchParams({ url: `${site}/${page}` })}`);
  if ((await response.json()).markdown) delivered += 1;
}
console.log(JSON.stringify({ delivered, recoveries }));
