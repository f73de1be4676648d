"""What outlives a request: in this process, or in Redis where replicas must agree."""
