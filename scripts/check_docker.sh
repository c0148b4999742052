#!/bin/sh
# Validate the compose file and lint the Dockerfile. It needs Compose, but no Docker engine.
set -eu
cd "$(dirname "$0")/.."

fail() {
    echo "$*" >&2
    exit 1
}

if docker compose version >/dev/null 2>&1; then
    set -- docker compose
elif command -v docker-compose >/dev/null; then
    set -- docker-compose
else
    fail "Install Docker Compose: neither 'docker compose' nor 'docker-compose' is here."
fi
# A docker/.env would otherwise supply what must be found missing.
set -- "$@" --env-file /dev/null --file docker/compose.yaml

export NEO4J_PASSWORD=only-for-checking FACTMEND_WRITE_TOKEN=only-for-checking
"$@" config --quiet
"$@" --profile gpu config --quiet
for secret in NEO4J_PASSWORD FACTMEND_WRITE_TOKEN; do
    if env -u "$secret" "$@" config --quiet 2>/dev/null; then
        fail "docker/compose.yaml is accepted without $secret, which must have no default."
    fi
done

# It has BuildKit's checks, ShellCheck and hadolint's rules. The slow checks would pull images.
.venv/bin/uv tool run --quiet --system-certs --from tally-cli==0.45.0 \
    tally lint --slow-checks off --fail-level warning --context . \
    --ignore tally/newline-between-instructions,tally/newline-per-chained-call \
    --ignore tally/prefer-package-cache-mounts,tally/prefer-telemetry-opt-out docker/Dockerfile
echo "docker/ is valid. Nothing was built or run."
