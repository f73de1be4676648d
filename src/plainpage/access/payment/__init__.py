"""Selling pages over x402. Only `settings` may be imported without the `pay` extra."""
