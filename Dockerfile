# The image runs the built-in tools and any that need no interpreter.
# For handler.js tools, build with --build-arg RUN_IMAGE=node:22-slim.
ARG BUILD_IMAGE=golang:1.26
ARG RUN_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
ENV CGO_ENABLED=0
WORKDIR /src
COPY . .
RUN ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", "/out/tct", "./cmd/server"]
# An empty folder for the next stage, whose image may have no mkdir.
WORKDIR /empty

FROM ${RUN_IMAGE}
COPY --from=build /out/tct /usr/local/bin/tct
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /workspace
USER 65532:65532
# Mount tct.yaml and tools here. The database lives in /data.
WORKDIR /workspace
ENV TCT_DATA=/data
VOLUME /data
EXPOSE 7410
ENTRYPOINT ["/usr/local/bin/tct"]
CMD ["serve", "--listen", "0.0.0.0:7410"]
