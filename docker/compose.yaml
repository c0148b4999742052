# With NEO4J_PASSWORD set (eight characters or more, and no slash):
#   docker compose -f docker/compose.yaml up --wait
# The first password is kept in the volume, and a later value does not replace it.
name: factmend

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    # Docker's ten seconds can cut the last checkpoint short.
    stop_grace_period: 1m
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    environment:
      # NEO4J_PASSWORD itself is not passed on: the image would take it for an unknown setting.
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set it to a password of eight characters or more}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
    healthcheck:
      # It needs no password, so it still passes after the password is changed.
      test: ["CMD", "wget", "--quiet", "--output-document=/dev/null", "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 1m

volumes:
  data:
