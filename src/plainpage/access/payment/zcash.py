"""z402's `prepaid-voucher` scheme: a payer signs a running total against a shielded deposit."""

import re
import time
from collections.abc import Callable
from typing import Any, ClassVar

from x402.schemas import AssetAmount, PaymentRequirements, ResourceConfig, SettleResponse

from plainpage.access.payment.facilitator import Facilitator
from plainpage.access.payment.settings import ZcashSettings
from plainpage.errors import InvalidSetting

SCHEME = "prepaid-voucher"
VOUCHER_FIELDS = ("sessionKey", "cumulativeZat", "sig", "depositTxid")
_AMOUNT = re.compile(r"0|[1-9][0-9]{0,15}")


def _is_amount(value: object) -> bool:
    return isinstance(value, str) and bool(_AMOUNT.fullmatch(value)) and int(value) <= 21 * 10**14


_TERMS: dict[str, Callable[[Any], object]] = {
    "windowZat": lambda value: _is_amount(value) and int(value) >= 1,
    "creditRatioBps": lambda value: type(value) is int and 0 <= value <= 10_000,
    "creditCapZat": _is_amount,
    "zeroConfMinExpiryBlocks": lambda value: type(value) is int and value >= 0,
    "termsVersion": lambda value: isinstance(value, str) and re.fullmatch(r"[0-9a-f]{16}", value),
}


class VoucherScheme:
    scheme = SCHEME
    default_asset_transfer_method = "default"
    payment_flows: ClassVar = {
        "default": {"supported": ["authorization"], "default": "authorization"}
    }

    def parse_price(self, price: Any, network: str) -> AssetAmount:
        return AssetAmount(amount=str(price), asset="ZEC", extra={})

    def enhance_payment_requirements(
        self, requirements: PaymentRequirements, kind: Any, extensions: Any
    ) -> PaymentRequirements:
        return requirements.model_copy(
            update={"extra": {name: kind.extra[name] for name in _TERMS}}
        )


async def check_provider(settings: ZcashSettings, facilitator: Facilitator) -> ResourceConfig:
    """Prove that the key, the address and the network belong together, before anything is sold."""
    network, until = f"zcash:{settings.network}", time.monotonic() + settings.wait_ms / 1000
    provider = await facilitator.look_up("/providers/me", until)
    if not all(isinstance(provider.get(key), str) for key in ("providerId", "network", "payTo")):
        raise facilitator.bad_url("/providers/me did not describe a provider")
    if (provider["network"], provider["payTo"]) != (network, settings.pay_to):
        raise InvalidSetting("Z402_PAY_TO: the key was issued for another address or network")
    terms = await facilitator.find_kind(SCHEME, network, until)
    if not all(is_valid(terms.get(name)) for name, is_valid in _TERMS.items()):
        raise facilitator.bad_url("/supported has terms that are not valid")
    if settings.price_zat > int(terms["windowZat"]):
        raise InvalidSetting(
            f"Z402_PRICE_ZAT: must not be over the deposit window, {terms['windowZat']}"
        )
    return ResourceConfig(
        scheme=SCHEME,
        network=network,
        pay_to=settings.pay_to,
        price=str(settings.price_zat),
        max_timeout_seconds=60,
    )


def was_committed(voucher: dict[str, Any], refusal: SettleResponse) -> bool:
    """Whether a refusal shows that the session's total has reached this voucher's."""
    session = (refusal.extra or {}).get("session")
    totals = (
        session.get("cumulativeZat") if isinstance(session, dict) else None,
        voucher.get("cumulativeZat"),
    )
    if refusal.error_reason != "z402_cumulative_mismatch" or not all(map(_is_amount, totals)):
        return False
    return int(str(totals[0])) >= int(str(totals[1]))
