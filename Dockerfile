# The suite with its local back end, for a machine that is not Linux:
#   docker build -t accelerator-conformance .
#   docker run --rm --privileged -v "$PWD/reports:/reports" accelerator-conformance
ARG BASE=python:3.13-slim
FROM ${BASE}
ENV CONFORMANCE_CACHE=/var/cache/conformance
COPY . /src
# Kubernetes is fetched now, or each container would fetch it again.
RUN python3 -m pip install --no-cache-dir /src \
    && python3 -c "from conformance.backends import binaries; binaries.kubernetes('1.34')"
WORKDIR /
ENTRYPOINT ["conformance"]
CMD ["run"]
