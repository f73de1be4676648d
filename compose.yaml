services:
  plainpage:
    build: .
    init: true
    restart: unless-stopped
    ports: ["127.0.0.1:4032:4032"]
    env_file: [{ path: .env, required: false }]
    environment:
      HOST: 0.0.0.0
      PORT: 4032
      # A payer's first deposit is slow, so a page is held for two minutes.
      MARKDOWN_CACHE_MS: ${MARKDOWN_CACHE_MS:-120000}
      MARKDOWN_CONVERT_WORKERS: ${MARKDOWN_CONVERT_WORKERS:-1}
      MARKDOWN_WORKER_HEAP_MB: ${MARKDOWN_WORKER_HEAP_MB:-384}
    volumes: ["jobs:/jobs"]
    mem_limit: 768m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 60s

volumes:
  jobs:
