# docker compose -f deploy/compose.yaml up --build --wait
# docker compose -f deploy/compose.yaml run --rm cli open
# docs/deploy.md says the rest.
name: deskhand

x-confined: &confined
  user: "10001:10001"
  read_only: true
  tmpfs: ["/tmp:mode=1777,exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-image: &image
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile, target: services}

x-healthy: &healthy
  test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:9464/readyz"]
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 2m

# A name without a value is taken from your environment or from deploy/.env, if it is there.
x-everywhere: &everywhere
  DESKHAND_METRICS_PORT: "9464"
  DESKHAND_METRICS_HOST:
  DESKHAND_LOG_LEVEL:
  DESKHAND_DRAIN_S:
  DESKHAND_COMMAND_TIMEOUT_S:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-settings: &settings
  <<: *everywhere
  DESKHAND_URL: ${DESKHAND_URL:-http://127.0.0.1:${DESKHAND_PORT:-9991}}
  DESKHAND_PREVIEW_URL:
  DESKHAND_TRUSTED_PROXIES:
  ANTHROPIC_API_KEY:
  ANTHROPIC_BASE_URL:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  DESKHAND_MODEL:
  DESKHAND_PLANNER_MODEL:
  DESKHAND_EXECUTOR_MODEL:
  DESKHAND_REFLECTOR_MODEL:
  DESKHAND_SUMMARIZER_MODEL:
  DESKHAND_MODEL_TIMEOUT_S:
  DESKHAND_CONCURRENCY:
  DESKHAND_TURNS_AT_ONCE:
  DESKHAND_DAILY_USD:
  DESKHAND_SCREENSHOT_DAYS:
  DESKHAND_BUDGET_USD:
  DESKHAND_BUDGET_TURNS:
  DESKHAND_BUDGET_SECONDS:
  DESKHAND_WEBHOOK_URL:
  DESKHAND_ALERT_URLS:
  DESKHAND_BLOB_URL:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_REGION:
  AWS_ENDPOINT_URL:

x-service: &service
  <<: *image
  working_dir: /srv/deskhand/services
  volumes: ["services-settings:/srv/deskhand/services:ro"]
  environment: *settings
  networks: [default, database, bus]
  depends_on:
    migrate: {condition: service_completed_successfully}
    nats: {condition: service_healthy}
  healthcheck: *healthy
  restart: unless-stopped
  stop_grace_period: 10m # Only an upper bound: a service stops by itself within DESKHAND_DRAIN_S.

services:
  first-start:
    <<: *image
    command:
      - python
      - /opt/first_start.py
      - --volumes=/srv/deskhand
      - --desktop-data=/var/lib/deskhand
      - --postgres=postgres:5432
      - --nats=nats:4222
    network_mode: none
    volumes:
      - owner-settings:/srv/deskhand/owner
      - services-settings:/srv/deskhand/services
      - desktopd-settings:/srv/deskhand/desktopd
      - postgres-settings:/srv/deskhand/postgres
      - nats:/srv/deskhand/nats
      - desktop:/var/lib/deskhand

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_DB: deskhand
      POSTGRES_USER: deskhand_owner
      POSTGRES_PASSWORD_FILE: /docker-entrypoint-initdb.d/owner-password
    tmpfs: ["/tmp:mode=1777", "/run/postgresql:mode=1777"]
    shm_size: 256m
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-settings:/docker-entrypoint-initdb.d:ro,nocopy
    networks: [database]
    depends_on:
      first-start: {condition: service_completed_successfully}
    healthcheck:
      <<: *healthy
      # By TCP, on which the server that first creates the database does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=deskhand_owner, --dbname=deskhand]
    restart: unless-stopped
    stop_grace_period: 1m

  nats:
    <<: *confined
    image: nats:2.11-alpine
    command: [nats-server, --config=/srv/deskhand/nats/server.conf, --addr=0.0.0.0, --port=4222, --http_port=8222]
    volumes: ["nats:/srv/deskhand/nats"]
    networks: [bus]
    depends_on:
      first-start: {condition: service_completed_successfully}
    healthcheck:
      <<: *healthy
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    restart: unless-stopped

  migrate:
    <<: *image
    command: [deskhand, migrate]
    working_dir: /srv/deskhand/owner
    volumes: ["owner-settings:/srv/deskhand/owner:ro"]
    networks: [database]
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *service
    command: [deskhand, serve, api]
    environment:
      <<: *settings
      DESKHAND_HOST: 0.0.0.0
      DESKHAND_PORT: ${DESKHAND_PORT:-9991}
      DESKHAND_PREVIEW_PORT: ${DESKHAND_PREVIEW_PORT:-9992}
      _DESKHAND_SHARES_DOTENV: volume # So the page may save a model key for the other services.
    volumes: ["services-settings:/srv/deskhand/services"]
    ports:
      - ${DESKHAND_HOST:-127.0.0.1}:${DESKHAND_PORT:-9991}:${DESKHAND_PORT:-9991}
      - ${DESKHAND_HOST:-127.0.0.1}:${DESKHAND_PREVIEW_PORT:-9992}:${DESKHAND_PREVIEW_PORT:-9992}

  scheduler:
    <<: *service
    command: [deskhand, serve, scheduler]

  planner:
    <<: *service
    command: [deskhand, serve, planner]

  executor:
    <<: *service
    command: [deskhand, serve, executor]

  reflector:
    <<: *service
    command: [deskhand, serve, reflector]

  summarizer:
    <<: *service
    command: [deskhand, serve, summarizer]

  desktopd:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: desktop
      args: [EXTRA_PACKAGES]
    command: [deskhand, serve, desktopd]
    working_dir: /srv/deskhand/desktopd
    environment:
      <<: *everywhere
      DESKHAND_DESKTOPS:
      DESKHAND_WARM_DESKTOPS:
      DESKHAND_LABELS:
      DESKHAND_SCREEN:
      DESKHAND_SANDBOX_NETWORK:
      DESKHAND_SANDBOX_ALLOW:
      DESKHAND_SANDBOX_MEMORY_MB:
      DESKHAND_SANDBOX_PROCESSES:
      DESKHAND_SANDBOX_DISK_MB:
    # What a sandbox needs: to make namespaces, to mount in them, and to mount a /proc of its own.
    security_opt:
      - no-new-privileges:true
      - seccomp=./seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    volumes:
      - desktopd-settings:/srv/deskhand/desktopd:ro,nocopy
      - desktop:/var/lib/deskhand
    networks: [desktops, bus]

  cli:
    <<: *image
    profiles: [cli]
    entrypoint: [tini, --, deskhand]
    command: [--help]
    working_dir: /srv/deskhand/owner
    environment:
      <<: *settings
      DESKHAND_METRICS_PORT: ""
      DESKHAND_DESKTOPS: "0"
      DESKHAND_DATA_DIR: /var/lib/deskhand
      _DESKHAND_KEYS_FOLDER: /srv/deskhand/owner/generated # Where `restore` puts a backup's keys.
    network_mode: service:api
    volumes:
      - owner-settings:/srv/deskhand/owner
      - desktop:/var/lib/deskhand
      - ../deskhand-results:/srv/deskhand/owner/deskhand-results

networks:
  default:
  desktops:
  database: {internal: true}
  bus: {internal: true}

volumes:
  owner-settings:
  services-settings:
  desktopd-settings:
  postgres-settings:
  postgres:
  nats:
  desktop:
