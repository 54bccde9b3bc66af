# Built from the root of the checkout. docs/operating.md says what a container of it must be granted.
FROM debian:12-slim AS base
# g++ compiles both C++ bots and our own wheel. Bots see only what lies under /usr.
# Java does not install without the folder for manuals, which a slim image may lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bubblewrap libseccomp2 ca-certificates openssl python3 tini \
        cargo cmake default-jdk-headless g++ golang-go make nodejs npm rustc \
        maven libmaven-compiler-plugin-java libmaven-jar-plugin-java \
        libmaven-resources-plugin-java libsurefire-java junit5 \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        python3-dev python3-venv
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/dos-arena \
    && DOS_COMPILE=1 /opt/dos-arena/bin/pip install --no-cache-dir \
        --constraint constraints.txt '.[postgres,cluster,notify]'

FROM base
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 7433 --user-group --home-dir /var/lib/dos-arena --shell /usr/sbin/nologin dos \
    && install -d -m 755 /etc/dask \
    && install -d -m 700 -o dos -g dos /var/lib/dos-arena /etc/dask/keys
COPY --from=build /opt/dos-arena /opt/dos-arena
COPY --chmod=755 docker/dos-cluster-keys docker/dos-healthy /opt/dos-arena/bin/
COPY --chmod=644 docker/dask.yaml /etc/dask/
ENV PATH=/opt/dos-arena/bin:$PATH LANG=C.UTF-8
USER 7433:7433
WORKDIR /var/lib/dos-arena
EXPOSE 7433 8080
HEALTHCHECK --interval=30s --timeout=20s --start-period=60s CMD ["dos-healthy"]
# The processes of a sandbox that is killed become orphans, which the first process must collect.
ENTRYPOINT ["tini", "--"]
CMD ["dos", "serve", "--listen", "0.0.0.0:7433", "--tls", "--http", "0.0.0.0:8080"]
