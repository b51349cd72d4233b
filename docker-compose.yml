# A whole fleet on one machine. docs/operating.md shows how to make the .env file that holds its four secrets.

x-settings: &settings
  CREEL_DATABASE_URL: postgres://creel:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/creel
  CREEL_REDIS_URL: redis://redis:6379
  CREEL_STORE_URL: s3://creel/store
  CREEL_S3_ENDPOINT: http://seaweedfs:8333
  AWS_ACCESS_KEY_ID: creel
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Set it in .env}
  AWS_REGION: us-east-1
  CREEL_ALLOW_NETWORKS: ${CREEL_ALLOW_NETWORKS:-}
  CREEL_DRAIN_SECONDS: "20"

x-service: &service
  build:
    context: .
    dockerfile: infra/Dockerfile
  environment: *settings
  init: true
  restart: unless-stopped
  # CREEL_DRAIN_SECONDS, 8 s to hand work back, and 2 s to spare.
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - ${SOURCES:-./examples}:/app/sources:ro
    # On disk and not in memory, since downloads pass through it.
    - /tmp
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:7700/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    start_period: 60s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    seaweedfs: { condition: service_healthy }

services:
  coordinator:
    <<: *service
    command: [coordinator]
    environment:
      <<: *settings
      CREEL_API_TOKEN: ${CREEL_API_TOKEN:?Set it in .env}
      CREEL_PARSE_THREADS: "1"
    ports: ["127.0.0.1:7700:7700"]

  # Workers publish no port, so --scale works. For another kind of fetcher, copy this one under a new name, and add
  # that name to infra/prometheus/prometheus.yml.
  fetcher:
    <<: *service
    command: [fetcher]

  # Started by --profile browser. Chromium writes under HOME.
  browser-fetcher:
    <<: *service
    profiles: [browser]
    build:
      context: .
      dockerfile: infra/Dockerfile
      args: { BROWSER: "true" }
    command: [fetcher]
    environment:
      <<: *settings
      CREEL_ENGINES: browser
      HOME: /tmp

  parser:
    <<: *service
    command: [parser]
    cpus: 2
    environment:
      <<: *settings
      CREEL_PARSE_THREADS: "2"

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    # Each of Creel's processes opens up to 16 connections.
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: creel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, creel]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.4.6-alpine
    restart: unless-stopped
    # Nothing is saved, since all of it is rebuilt from the ledger.
    command: [redis-server, --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  seaweedfs:
    image: chrislusf/seaweedfs:4.48
    restart: unless-stopped
    # The master, volume server and filer ask for no key, so they listen inside the container alone. The gateway's
    # address also gets two table catalogues, which are turned off, and a gRPC port (18333) that can add S3 users.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.port.lance=0
    environment:
      AWS_ACCESS_KEY_ID: creel
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Set it in .env}
      # Without this, the gRPC port asks for no key.
      WEED_JWT_FILER_SIGNING_KEY: ${S3_SECRET_KEY:?Set it in .env}
    volumes: ["seaweedfs:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./infra/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set it in .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/creel-fleet.json
    volumes:
      - ./infra/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./infra/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 60s

volumes:
  postgres:
  seaweedfs:
  prometheus:
  grafana:
