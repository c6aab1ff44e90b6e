# The default target has Node.js and Python for tools. `--target minimal` has only tct.
ARG BUILD_IMAGE=golang:1.26
ARG RUN_IMAGE=scratch
# Node.js is copied into the Python image, so keep these two on one Debian release.
ARG NODE_IMAGE=node:22-bookworm-slim
ARG PYTHON_IMAGE=python:3.13-slim-bookworm

FROM ${BUILD_IMAGE} AS build
ARG VERSION
ENV CGO_ENABLED=0 GOFLAGS="'-ldflags=-s -w -X tct/internal/cli.version=${VERSION}'"
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    ["go", "build", "-trimpath", "-o", "/out/tct", "./cmd/server"]
# An empty folder for the next stages, whose image may have no mkdir.
WORKDIR /empty

FROM ${RUN_IMAGE} AS minimal
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /empty /tmp
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /workspace
COPY --from=build /out/tct /usr/local/bin/tct
USER 65532:65532
WORKDIR /workspace
ENV TCT_DATA=/data TCT_LISTEN=0.0.0.0:7410
VOLUME /data
EXPOSE 7410
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/usr/local/bin/tct", "health"]
ENTRYPOINT ["/usr/local/bin/tct"]
CMD ["serve"]

FROM ${NODE_IMAGE} AS nodejs

FROM ${PYTHON_IMAGE} AS full
COPY --from=nodejs /usr/local /usr/local
# npx and pip keep their caches in the home folder.
COPY --from=build --chown=65532:65532 /empty /home/tct
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /workspace
COPY --from=build /out/tct /usr/local/bin/tct
USER 65532:65532
WORKDIR /workspace
ENV TCT_DATA=/data TCT_LISTEN=0.0.0.0:7410 HOME=/home/tct
VOLUME /data
EXPOSE 7410
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/usr/local/bin/tct", "health"]
ENTRYPOINT ["/usr/local/bin/tct"]
CMD ["serve"]
