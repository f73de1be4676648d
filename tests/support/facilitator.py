"""A strict stand-in for a z402 facilitator, written from its wire contract. It has no chain.

A deposit is made by `deposit()`, or by posting to /test/deposit. `faults` scripts its failures.
"""

import hashlib
import json
import re
import secrets
import threading
from collections import defaultdict, deque

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.support.site import Reply, Site

SCHEME, NETWORK = "prepaid-voucher", "zcash:regtest"
PAY_TO = "uregtest1ymkkwk2yfg9ej2frqk8h6www7dlh6q0s2h06ygvz2qdras4q7tlw2k4v7ujzluu6lymhvc85d6k5dtwkwhraqleqtf0pfq6uxycstusm"
TOKEN = "z402_" + "k" * 43
WINDOW = 100_000
TERMS = {
    "windowZat": str(WINDOW),
    "creditRatioBps": 2500,
    "creditCapZat": "200000",
    "zeroConfMinExpiryBlocks": 20,
}
_FIELDS = {
    "sessionKey": "[0-9a-f]{64}",
    "cumulativeZat": "0|[1-9][0-9]{0,15}",
    "sig": "[0-9a-f]{128}",
}


def terms_version():
    compact = json.dumps(["z402-terms-v2", TERMS], separators=(",", ":"))
    return hashlib.sha256(compact.encode()).hexdigest()[:16]


def is_signed(voucher, network, pay_to):
    lines = (
        "z402-voucher-v1",
        SCHEME,
        network,
        pay_to,
        voucher["sessionKey"],
        voucher["cumulativeZat"],
    )
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(voucher["sessionKey"]))
        key.verify(bytes.fromhex(voucher["sig"]), "\n".join(lines).encode())
    except InvalidSignature:
        return False
    return True


def as_json(value, status=200):
    return Reply(json.dumps(value), "application/json", status)


class Facilitator(Site):
    def __init__(self, port=0):
        super().__init__(port=port)
        self.totals = defaultdict(int)
        self.faults = defaultdict(deque)
        """For `/verify` and `/settle`, what the next calls do: see `_judge`."""
        self._deposits, self._credited = {}, defaultdict(set)
        self._lock = threading.Lock()
        kind = {
            "x402Version": 2,
            "scheme": SCHEME,
            "network": NETWORK,
            "extra": TERMS | {"termsVersion": terms_version()},
        }
        keyed = {
            "/providers/me": lambda _: as_json(
                {"providerId": "0" * 16, "network": NETWORK, "payTo": PAY_TO}
            ),
            "/supported": lambda _: as_json(
                {"kinds": [kind], "extensions": ["bazaar"], "signers": {"zcash:*": []}}
            ),
            "/discovery/resources": lambda _: as_json({}),
            "/verify": self._judge,
            "/settle": self._judge,
        }
        self.routes = {path: self._keyed(route) for path, route in keyed.items()}
        self.routes["/providers"] = lambda _: as_json(
            {"providerId": "0" * 16, "network": NETWORK, "payTo": PAY_TO, "apiKey": TOKEN}, 201
        )
        self.routes["/test/deposit"] = lambda request: as_json(self.deposit(request.body.decode()))

    @property
    def variables(self):
        return {
            "Z402_FACILITATOR_URL": self.origin,
            "Z402_FACILITATOR_TOKEN": TOKEN,
            "Z402_PAY_TO": PAY_TO,
        }

    @property
    def settled(self):
        return sum(self.totals.values())

    def deposit(self, session_key):
        """One window, confirmed at once."""
        self._deposits[txid := secrets.token_hex(32)] = session_key
        return txid

    @staticmethod
    def _keyed(route):
        refusal = as_json({"error": "unauthorized"}, 401)
        return lambda request: (
            route(request) if request.headers["Authorization"] == f"Bearer {TOKEN}" else refusal
        )

    def _judge(self, request):
        """A fault is `drop`, `500`, `garbage` or `hang`; with `commit-` before it, after the work."""
        faults, settling = self.faults[request.path], request.path == "/settle"
        fault = faults.popleft() if faults else ""
        if callable(fault):
            fault = fault() or ""
        answer = None
        if not fault or fault.startswith("commit-"):
            with self._lock:
                answer = self._answer(json.loads(request.body), settling)
        if fault.endswith("hang"):
            self.stopping.wait(3)
        failures = {
            "drop": None,
            "hang": None,
            "500": Reply(status=500),
            "garbage": Reply("<html>"),
        }
        return failures[fault.removeprefix("commit-")] if fault else as_json(answer)

    def _answer(self, body, settling):
        payment, wanted = body["paymentPayload"], body["paymentRequirements"]
        voucher = payment["payload"]
        reason = self._fault_in_form(body, payment, wanted)
        answer = {"transaction": "", "network": NETWORK} if settling else {}
        if reason is None:
            key, total, txid = (
                voucher["sessionKey"],
                int(voucher["cumulativeZat"]),
                voucher.get("depositTxid"),
            )
            deposits = self._credited[key] | ({txid} if self._deposits.get(txid) == key else set())
            if total - self.totals[key] < int(wanted["amount"]):
                reason = "z402_cumulative_mismatch"
            elif total > self._limit(deposits):
                reason = (
                    "z402_deposit_not_found"
                    if txid and txid not in self._deposits
                    else "z402_deposit_required"
                )
            elif settling:
                answer |= {
                    "amount": str(total - self.totals[key]),
                    "transaction": txid if txid in deposits else "",
                }
                self.totals[key], self._credited[key] = total, deposits
            answer |= {"payer": key, "extra": {"session": self._snapshot(key)}}
        verdict, why = ("success", "errorReason") if settling else ("isValid", "invalidReason")
        return answer | {verdict: reason is None} | ({why: reason} if reason else {})

    @staticmethod
    def _fault_in_form(body, payment, wanted):
        voucher = payment["payload"]
        if body["x402Version"] != 2 or payment["x402Version"] != 2:
            return "invalid_x402_version"
        if (wanted["scheme"], wanted["network"]) != (SCHEME, NETWORK):
            return "unsupported_scheme"
        if (wanted["asset"], wanted["payTo"]) != ("ZEC", PAY_TO) or not TERMS.items() <= wanted[
            "extra"
        ].items():
            return "invalid_payment_requirements"
        if not all(re.fullmatch(form, str(voucher.get(name))) for name, form in _FIELDS.items()):
            return "invalid_payload"
        return None if is_signed(voucher, NETWORK, PAY_TO) else "z402_invalid_signature"

    @staticmethod
    def _limit(deposits):
        confirmed = WINDOW * len(deposits)
        return confirmed + min(200_000, confirmed // 4)

    def _snapshot(self, key):
        deposits, total = self._credited[key], self.totals[key]
        limit, confirmed = self._limit(deposits), WINDOW * len(deposits)
        amounts = {
            "cumulativeZat": total,
            "limitZat": limit,
            "headroomZat": max(limit - total, 0),
            "confirmedZat": confirmed,
            "pendingZat": 0,
            "creditZat": limit - confirmed,
        }
        entry = {
            "valueZat": str(WINDOW),
            "status": "confirmed",
            "confirmations": 1,
            "expiryHeight": 0,
            "zeroConf": True,
        }
        listed = [{"txid": txid, **entry} for txid in deposits]
        return {
            "sessionKey": key,
            **{n: str(v) for n, v in amounts.items()},
            "tip": 100,
            "deposits": listed,
        }
