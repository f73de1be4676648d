"""Who may have a page: keys, rate limits, capacity, holds and payment."""
