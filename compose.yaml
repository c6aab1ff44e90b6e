# `docker compose up` prints the URL that signs you in. docs/deployment.md lists the variables.
services:
  tct:
    build: .
    init: true
    restart: unless-stopped
    # Calls and tasks get 5 seconds to finish, and then their processes are stopped.
    stop_grace_period: 15s
    ports:
      - ${TCT_BIND:-127.0.0.1}:${TCT_PORT:-7410}:7410
    environment:
      # The server cannot see which port is published, so it is told.
      TCT_PUBLIC_URL: ${TCT_PUBLIC_URL:-http://127.0.0.1:${TCT_PORT:-7410}}
      TCT_TOKEN:
      TCT_LOG_FORMAT:
      TCT_LOG_LEVEL:
    volumes:
      - data:/data
      - ${TCT_TOOLS_DIR:-./examples/tools}:/workspace/tools
      - ${TCT_SUITES_DIR:-./examples/suites}:/workspace/suites
    healthcheck:
      test: [CMD, /usr/local/bin/tct, health]
      interval: 10s
      timeout: 5s
      start_period: 30s

volumes:
  data:
