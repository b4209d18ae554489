# GraphMDL's own processes. Neo4j and Redis run beside them: see docker-compose.yml.
FROM python:3.12-slim-bookworm

# The Graphviz in pygraphviz's wheel, which lays out the pictures, needs these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,target=/source pip install --no-cache-dir "/source[all]"

RUN useradd --create-home graphmdl
USER graphmdl
WORKDIR /home/graphmdl
# Made here, so that a volume on it belongs to this user.
RUN mkdir --mode=700 state
ENV PYTHONUNBUFFERED=1 GRAPHMDL_HOME=/home/graphmdl/state

CMD ["celery", "--app", "graphmdl_workers.app", "worker", "--concurrency=1", "--loglevel=INFO"]
