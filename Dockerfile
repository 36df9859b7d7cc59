# Untested: this image has never been built. See docs/deployment.md.
FROM python:3.13-slim-trixie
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
