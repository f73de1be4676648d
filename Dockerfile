FROM python:3.13-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/plainpage \
    && /opt/plainpage/bin/pip install --constraint /source/constraints.txt "/source[server,mcp,pay,redis]"

FROM python:3.13-slim
COPY --from=build /opt/plainpage /opt/plainpage
RUN install -d -o 65532 -m 700 /jobs
ENV PATH=/opt/plainpage/bin:$PATH HOST=0.0.0.0 PORT=4032 MARKDOWN_JOBS_DIR=/jobs
USER 65532:65532
EXPOSE 4032
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/health')"]
CMD ["plainpage", "serve"]
