# The whole system on one Docker host. docs/operating/cluster.md says how to prepare the folder that DEPLOYMENT names.
name: countersign

x-config: &config ${DEPLOYMENT:?Set it to the absolute path of the prepared folder}/config:/config:ro

x-store-ca: &store-ca ${DEPLOYMENT}/store/tls/ca:/store-ca:ro

# Each sets COUNTERSIGN_STORE. Only the eraser's account may delete anything.
x-service-account: &service-account ${DEPLOYMENT}/store/service.env
x-eraser-account: &eraser-account ${DEPLOYMENT}/store/eraser.env

x-program: &program
  build: { context: .., dockerfile: infra/Dockerfile }
  # Only their owner can read the prepared keys.
  user: ${DEPLOYMENT_OWNER:?Set it to the uid and gid that own the prepared folder}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    COUNTERSIGN_KAFKA: kafka:9092
    COUNTERSIGN_PUBLIC_URL: ${COUNTERSIGN_PUBLIC_URL:-https://localhost:8443}

# The image's own health check asks /readyz.
x-service: &service
  <<: *program
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    admin: { condition: service_completed_successfully }
    kafka: { condition: service_healthy }

services:
  eventstore:
    image: ${EVENTSTORE_IMAGE:?Set it to the image eventstoredb-ee of the vendor, version 24.10.5 or a later 24.10}
    restart: unless-stopped
    env_file: ${DEPLOYMENT}/store/server.env
    environment:
      EVENTSTORE_CLUSTER_SIZE: 1
      EVENTSTORE_CERTIFICATE_FILE: /tls/node.crt
      EVENTSTORE_CERTIFICATE_PRIVATE_KEY_FILE: /tls/node.key
      EVENTSTORE_TRUSTED_ROOT_CERTIFICATES_PATH: /tls/ca
      EVENTSTORE_TELEMETRY_OPTOUT: 'true'
    volumes: [eventstore:/var/lib/eventstore, '${DEPLOYMENT}/store/tls:/tls:ro']
    networks: [inside]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --cacert, /tls/ca/ca.crt, https://localhost:2113/health/live]
      interval: 5s
      start_period: 1m

  # Makes the two accounts and sets the access rules, and exits. No service holds the administrator's password.
  store-access:
    <<: *program
    entrypoint: [node, /app/eventstoredb/grant-access.js]
    env_file: ${DEPLOYMENT}/store/administrator.env
    volumes: [*store-ca, ./eventstoredb:/app/eventstoredb:ro]
    networks: [inside]
    healthcheck: { disable: true }
    depends_on:
      eventstore: { condition: service_healthy }

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]
    networks: [inside]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, kafka:9092, --list]
      interval: 30s
      start_period: 1m

  # Activates the configuration, records the names' secret and any rotated key, and exits.
  # `docker compose run --rm admin ...` runs other commands.
  admin:
    <<: *program
    command: [activate]
    env_file: [*eraser-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/admin:/data']
    networks: [inside]
    healthcheck: { disable: true }
    depends_on:
      store-access: { condition: service_completed_successfully }

  proposer:
    <<: *service
    command: [serve, --only, proposer]
    env_file: ['${DEPLOYMENT}/services/proposer/service.env', *service-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/proposer:/data']
    networks: [inside, edge]
    deploy: { replicas: 1 }

  policy:
    <<: *service
    command: [serve, --only, policy]
    env_file: ['${DEPLOYMENT}/services/policy/service.env', *service-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/policy:/data']
    networks: [inside]
    deploy: { replicas: 2 }

  approval:
    <<: *service
    command: [serve, --only, approval]
    env_file: ['${DEPLOYMENT}/services/approval/service.env', *service-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/approval:/data']
    networks: [inside, edge]
    deploy: { replicas: 2 }

  executor:
    <<: *service
    command: [serve, --only, executor]
    env_file: ['${DEPLOYMENT}/services/executor/service.env', *service-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/executor:/data']
    networks: [inside, outside]
    deploy: { replicas: 2 }

  projector:
    <<: *service
    command: [serve, --only, projector]
    env_file: ['${DEPLOYMENT}/services/projector/service.env', *eraser-account]
    volumes: [*config, *store-ca, '${DEPLOYMENT}/services/projector:/data']
    networks: [inside]
    deploy: { replicas: 1 }

  proxy:
    image: nginx:stable-alpine
    restart: unless-stopped
    ports: ['${PUBLISH:-127.0.0.1:8443}:8443']
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ${DEPLOYMENT}/tls:/etc/countersign/tls:ro
    networks: [edge]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --insecure, https://127.0.0.1:8443/healthz]
      interval: 10s
    depends_on:
      proposer: { condition: service_healthy }
      approval: { condition: service_healthy }

networks:
  # The broker asks for no password, so nothing but our services may reach it.
  inside: { internal: true }
  edge:
  outside:

volumes:
  eventstore:
  kafka:
