# The stack of `graphmdl up`, in containers. Passwords come from the environment or from .env: see docs/stack.md.
name: graphmdl

x-graphmdl: &graphmdl
  build: .
  init: true
  restart: unless-stopped
  # Further settings, such as GRAPHMDL_WEBHOOK_URL and GRAPHMDL_SOURCE_NAME_URI.
  env_file:
    - path: graphmdl.env
      required: false
  environment: &settings
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to 8 or more letters and digits}
    GRAPHMDL_REDIS_URL: redis://:${GRAPHMDL_REDIS_PASSWORD:?set it to letters and digits}@redis:6379/0
  depends_on:
    neo4j:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    stop_grace_period: 2m
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to 8 or more letters and digits}
      NEO4J_server_memory_heap_max__size: ${GRAPHMDL_NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${GRAPHMDL_NEO4J_PAGE_CACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf]
    configs:
      - source: redis
        target: /etc/redis.conf
    environment:
      REDISCLI_AUTH: ${GRAPHMDL_REDIS_PASSWORD:?set it to letters and digits}
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  worker:
    <<: *graphmdl

  scheduler:
    <<: *graphmdl
    command: [celery, --app, graphmdl_workers.app, beat, --loglevel=INFO]

  api:
    <<: *graphmdl
    # All addresses of its container; the published port is on loopback.
    command: [graphmdl, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      GRAPHMDL_API_TOKEN: ${GRAPHMDL_API_TOKEN:?set it to a long random text}
      GRAPHMDL_MAX_UPLOAD: ${GRAPHMDL_MAX_UPLOAD:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - api:/home/graphmdl/state
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      start_period: 1m

configs:
  # A file, since a password on the command line would show in the process list.
  redis:
    content: |
      requirepass "${GRAPHMDL_REDIS_PASSWORD:?set it to letters and digits}"
      appendonly yes
      save ""
      maxmemory-policy noeviction

volumes:
  api:
  neo4j:
  redis:
