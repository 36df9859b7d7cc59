# Untested: this image has never been built. See docs/deployment.md.
FROM python:3.13-slim-trixie
# The packaged pg_dump and psql have no TLS, and Debian's are too old to dump PostgreSQL 18.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install -y --no-install-recommends postgresql-client-18 \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv && useradd --create-home signoff && install -d -o signoff /data
WORKDIR /app
COPY . .
RUN uv sync --frozen --no-dev --no-editable --no-cache --compile-bytecode
ENV PATH=/app/.venv/bin:$PATH SIGNOFF_HOME=/data SIGNOFF_MODEL_CACHE=/data/models
USER signoff
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["signoff"]
CMD ["serve", "--host", "0.0.0.0"]
