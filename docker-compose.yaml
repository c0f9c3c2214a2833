name: weir

services:
  grafana:
    build: .
    restart: unless-stopped
    ports:
      - 127.0.0.1:3000:3000
      - 127.0.0.1:7464:7464
    volumes:
      - data:/var/lib/grafana
      - ./provisioning:/etc/grafana/provisioning:ro

  # Feeds the demo solutions through the engine's socket on the shared volume.
  demo:
    build: .
    restart: unless-stopped
    init: true
    network_mode: none
    entrypoint: [node, /usr/share/weir/demo.js, --data, /var/lib/grafana/weir]
    depends_on: [grafana]
    volumes:
      - data:/var/lib/grafana

  # The rest is the profile "cluster": three engines that two Grafana servers share. See docs/cluster.md.
  kafka:
    profiles: [cluster]
    image: apache/kafka:3.9.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1

  postgres:
    profiles: [cluster]
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: weir
      POSTGRES_PASSWORD: ${WEIR_DATABASE_PASSWORD:-}
    volumes:
      - database:/var/lib/postgresql/data

  # An engine that starts before Kafka and PostgreSQL ends with an error, and is started again.
  engine:
    profiles: [cluster]
    build: { context: ., target: cluster-engine }
    restart: unless-stopped
    init: true
    command: [--kafka, 'kafka:9092', --postgres, 'postgres://weir@postgres/weir']
    environment:
      WEIR_ADMIN_TOKEN: ${WEIR_ADMIN_TOKEN:-}
      WEIR_SECRET_KEY: ${WEIR_SECRET_KEY:-}
      WEIR_OLD_SECRET_KEYS: ${WEIR_OLD_SECRET_KEYS:-}
      PGPASSWORD: ${WEIR_DATABASE_PASSWORD:-}
    ports:
      - 127.0.0.1:7465-7467:7464
    deploy:
      replicas: 3
    depends_on: [kafka, postgres]

  grafana-a: &grafana-on-the-cluster
    profiles: [cluster]
    build: .
    restart: unless-stopped
    environment:
      WEIR_TOKEN: ${WEIR_ADMIN_TOKEN:-}
    ports:
      - 127.0.0.1:3001:3000
    volumes:
      - ./docker/cluster/plugins:/etc/grafana/provisioning/plugins:ro
      - ./docker/cluster/datasources:/etc/grafana/provisioning/datasources:ro
      - ./provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
    depends_on: [engine]

  grafana-b:
    <<: *grafana-on-the-cluster
    ports:
      - 127.0.0.1:3002:3000

volumes:
  data:
  database:
