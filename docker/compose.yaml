# With NEO4J_PASSWORD (eight characters or more, and no slash) and FACTMEND_WRITE_TOKEN set:
#   docker compose -f docker/compose.yaml up --build --wait
#   docker compose -f docker/compose.yaml --profile gpu up --build --wait factmend-gpu
# The first password is kept in the volume, and a later value does not replace it.
name: factmend

x-server: &server
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # It finishes the requests under way, and one may be a large file.
  stop_grace_period: 1m
  volumes:
    - cache:/cache
    - planners:/data

# One with no value is passed on only if it is set.
x-environment: &environment
  # neo4j:// would follow the address that the server advertises, which is localhost.
  FACTMEND_DB: bolt://neo4j:7687
  NEO4J_PASSWORD: "${NEO4J_PASSWORD:?set it to a password of eight characters or more}"
  FACTMEND_WRITE_TOKEN: "${FACTMEND_WRITE_TOKEN:?set it to a long random text}"
  FACTMEND_READ_TOKEN:
  # The names by which other containers reach it.
  FACTMEND_ALLOW_HOST: "factmend factmend-gpu ${FACTMEND_ALLOW_HOST:-}"
  HF_TOKEN:

x-gpu: &gpu
  resources:
    reservations:
      devices:
        - driver: nvidia
          count: 1
          capabilities: [gpu]

services:
  factmend:
    <<: *server
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      <<: *environment
      FACTMEND_LLM:
      OPENAI_BASE_URL:
      OPENAI_API_KEY:
    depends_on:
      neo4j:
        condition: service_healthy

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

  factmend-gpu:
    <<: *server
    profiles: [gpu]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        DEVICE: gpu
    ports:
      - "127.0.0.1:8001:8000"
    environment:
      <<: *environment
      FACTMEND_LLM: "openai:${VLLM_MODEL:-Qwen/Qwen2.5-7B-Instruct}"
      OPENAI_BASE_URL: http://vllm:8000/v1
    deploy: *gpu
    depends_on:
      neo4j:
        condition: service_healthy
      vllm:
        condition: service_healthy

  # It has no published port: a key would guard only some of its routes.
  vllm:
    profiles: [gpu]
    image: vllm/vllm-openai:v0.35.0
    restart: unless-stopped
    # The image's own user, in place of root.
    user: "2000:0"
    shm_size: 8gb
    command:
      - "${VLLM_MODEL:-Qwen/Qwen2.5-7B-Instruct}"
      # The encoder and FAISS share the device.
      - --gpu-memory-utilization=0.8
      - --max-model-len=8192
    environment:
      HF_HOME: /home/vllm/.cache/huggingface
      HF_TOKEN:
      VLLM_NO_USAGE_STATS: "1"
    volumes:
      - vllm:/home/vllm
    deploy: *gpu
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"
      interval: 10s
      timeout: 5s
      # The first start downloads the model.
      start_period: 30m

volumes:
  cache:
  data:
  planners:
  vllm:
