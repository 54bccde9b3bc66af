# docs/operating.md explains the settings, which go in a file .env beside this one.
name: dos-arena

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  logging: {driver: local} # Unlike the default, it rotates.

x-ours: &ours
  <<: *confined
  build: {context: .., dockerfile: docker/Dockerfile}
  volumes: [cluster-keys:/etc/dask/keys:ro]

x-runs-bots: &runs-bots
  <<: *ours
  security_opt:
    - no-new-privileges
    # Ours lists what it refuses. So, unlike the default, it allows calls that a later kernel adds.
    - seccomp=seccomp.json # The default forbids new namespaces, mount and pivot_root.
    - apparmor=unconfined # The default forbids mount.
    - systempaths=unconfined # Where parts of /proc are covered, the kernel mounts no fresh one.

x-dask-health: &dask-health
  test: [CMD, python3, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8787');
    c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
  interval: 10s
  start_period: 60s

services:
  server:
    <<: *runs-bots
    command: >-
      dos serve --listen 0.0.0.0:7433 --tls --http 0.0.0.0:8080
      --public-address ${DOS_HOST:-localhost}:7433 ${DOS_OPTIONS:-}
    environment:
      DOS_DATABASE: postgresql://dos@database/dos
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: &password ${DOS_DATABASE_PASSWORD:?Choose a password, and put it in docker/.env}
    # The host's invitation names this address, and is also used inside the container.
    extra_hosts: ["${DOS_HOST:-localhost}:127.0.0.1"]
    ports:
      - ${DOS_PUBLISH_ON:-127.0.0.1}:7433:7433
      - ${DOS_PUBLISH_ON:-127.0.0.1}:8080:8080
    networks: [default, database]
    volumes: [server:/var/lib/dos-arena, cluster-keys:/etc/dask/keys:ro]
    stop_grace_period: 30s
    depends_on:
      database: {condition: service_healthy}
      scheduler: {condition: service_healthy, required: false}

  database:
    <<: *confined
    image: postgres:15
    user: postgres
    environment:
      POSTGRES_USER: dos
      POSTGRES_PASSWORD: *password
    networks: [database]
    volumes: [database:/var/lib/postgresql/data]
    shm_size: 256m
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the image sets itself up with a server that has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dos]
      interval: 5s
      start_period: 60s

  keys:
    <<: *ours
    profiles: [cluster]
    command: dos-cluster-keys
    working_dir: /etc/dask/keys
    volumes: [cluster-keys:/etc/dask/keys]
    network_mode: none
    restart: "no"
    healthcheck: {disable: true}

  scheduler:
    <<: *ours
    profiles: [cluster]
    command: dask scheduler --protocol tls --host scheduler --dashboard-address 127.0.0.1:8787
    healthcheck: *dask-health
    depends_on:
      keys: {condition: service_completed_successfully}

  worker:
    <<: *runs-bots
    profiles: [cluster]
    command: >-
      dask worker tls://scheduler:8786 --nworkers 1 --nthreads 1 --memory-limit 0
      --dashboard-address 127.0.0.1:8787 --local-directory /var/tmp
    deploy:
      replicas: ${DOS_CLUSTER_WORKERS:-2}
    healthcheck: *dask-health
    depends_on:
      scheduler: {condition: service_healthy}

networks:
  database: {internal: true}

volumes:
  server:
  database:
  cluster-keys:
