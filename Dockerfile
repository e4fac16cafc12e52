FROM python:3.13.7-slim-trixie

# A mounted workspace belongs to another user, whose repositories git would otherwise refuse.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*'

COPY pyproject.toml README.md LICENSE /src/
COPY memory_mcp /src/memory_mcp
RUN pip install --no-cache-dir /src && rm -r /src

ENV MEMORY_MCP_HOME=/data/home HF_HOME=/data/models MCP_TRANSPORT=http MCP_HTTP_HOST=0.0.0.0
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=30s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8765); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
CMD ["memory-mcp", "serve"]
