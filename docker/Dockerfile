# From the checkout's root:
#   docker build --file docker/Dockerfile --tag factmend .
FROM python:3.11-slim-trixie AS build
WORKDIR /src
COPY constraints.txt pyproject.toml ./
RUN --mount=type=cache,target=/root/.cache/pip \
	pip install --constraint constraints.txt uv \
	&& uv venv /opt/factmend
ENV UV_BUILD_CONSTRAINT=/src/constraints.txt \
	UV_COMPILE_BYTECODE=1 \
	UV_CONSTRAINT=/src/constraints.txt \
	UV_LINK_MODE=copy \
	VIRTUAL_ENV=/opt/factmend

# cpu leaves out the gigabytes of CUDA that PyPI's torch brings. gpu is for x86-64 only, and leaves
# out faiss-cpu, which owns the same files as faiss-gpu.
ARG DEVICE=cpu
RUN --mount=type=cache,target=/root/.cache/uv <<EOF
set -eu
case "$DEVICE" in
cpu)
	uv pip install --torch-backend cpu --requirements pyproject.toml
	;;
gpu)
	echo faiss-cpu >excludes.txt
	uv pip install --excludes excludes.txt --extra gpu --requirements pyproject.toml
	;;
*)
	echo "DEVICE must be cpu or gpu." >&2
	exit 1
	;;
esac
EOF

COPY LICENSE README.md ./
COPY factmend factmend
RUN uv pip install --no-cache --no-deps .

FROM python:3.11-slim-trixie
# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --no-log-init --uid 10001 --user-group factmend \
	&& install --directory --owner factmend --group factmend /cache /data
COPY --from=build /opt/factmend /opt/factmend
ENV FACTMEND_CACHE=/cache/factmend \
	FACTMEND_DB=/data/facts.db \
	FACTMEND_PLANNERS=/data/planners \
	HF_HOME=/cache/huggingface \
	HF_HUB_DISABLE_TELEMETRY=1 \
	PATH=/opt/factmend/bin:$PATH \
	PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
	CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["factmend"]
# A published port arrives from outside the container, so the server will not start with no token.
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
