# From the checkout's root:
#   docker build -f workflow/nextflow/Dockerfile -t grayling.invalid/grayling:0.2.0 .
# For a GPU, add --build-arg EXTRAS='[differences,cuda12]'. The extra `differences` is under the GPL.
FROM python:3.12-bookworm AS build
COPY pyproject.toml CMakeLists.txt README.md LICENSE Snakefile /source/
COPY config /source/config
COPY envs /source/envs
COPY rules /source/rules
COPY src /source/src
COPY workflow /source/workflow
ARG EXTRAS="[differences]"
RUN python -m venv /opt/grayling && /opt/grayling/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.12-slim-bookworm
# Nextflow measures its tasks with ps.
RUN apt-get update && apt-get install -y --no-install-recommends procps && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/grayling /opt/grayling
ENV PATH=/opt/grayling/bin:$PATH
# A container's home is often read-only, so CuPy and Numba keep what they compile in the task's folder.
ENV CUPY_CACHE_DIR=.cupy NUMBA_CACHE_DIR=.numba
