# Untested: this file has never been run. docs/deployment.md says what to put in .env.
x-environment: &environment
  DATABASE_URL: postgresql://signoff:${POSTGRES_PASSWORD:?}@postgres/signoff
  CELERY_BROKER_URL: redis://redis/0
  SIGNOFF_SECRET_KEY: ${SIGNOFF_SECRET_KEY:?}
  SIGNOFF_DELIVERY_PUBLIC_KEY: ${SIGNOFF_DELIVERY_PUBLIC_KEY:?}
  SIGNOFF_PUBLIC_URL: ${SIGNOFF_PUBLIC_URL:-http://localhost:8000}
  SIGNOFF_MODEL_PROVIDER: ${SIGNOFF_MODEL_PROVIDER:-}
  SIGNOFF_MODEL: ${SIGNOFF_MODEL:-}
  SIGNOFF_MODEL_BASE_URL: ${SIGNOFF_MODEL_BASE_URL:-}

x-role: &role
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *environment
  volumes: [data:/data]
  depends_on:
    postgres: { condition: service_healthy }

services:
  web:
    <<: *role
    command: serve web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
  ai:
    <<: *role
    command: serve ai
    environment:
      <<: *environment
      SIGNOFF_MODEL_API_KEY: ${SIGNOFF_MODEL_API_KEY:-}
  delivery:
    <<: *role
    command: serve delivery
    environment:
      <<: *environment
      SIGNOFF_DELIVERY_KEY: ${SIGNOFF_DELIVERY_KEY:?}
  scheduler:
    <<: *role
    command: serve scheduler
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: postgres -c max_connections=300 -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: signoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username signoff
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped

volumes:
  data:
  postgres:
