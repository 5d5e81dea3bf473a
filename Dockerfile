FROM python:3.13-slim AS build
ARG EXTRAS=redis
COPY . /source
RUN python -m venv /opt/researchpack \
    && /opt/researchpack/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:3.13-slim
# git fetches the wikis of indexed repositories, and Tesseract reads scanned PDFs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 researchpack \
    && install --directory --owner researchpack --mode 700 /data
COPY --from=build /opt/researchpack /opt/researchpack
# Beyond loopback it refuses to start without AUTH_TOKEN, OAUTH_ISSUER_URL or AUTH=none.
ENV PATH=/opt/researchpack/bin:$PATH HOST=0.0.0.0 PORT=3000 DATA_DIR=/data
USER 10001
WORKDIR /home/researchpack
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s CMD ["python", "-c", \
    "import http.client, os; probe = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); probe.request('GET', '/health'); raise SystemExit(probe.getresponse().status != 200)"]
ENTRYPOINT ["researchpack"]
CMD ["serve"]
