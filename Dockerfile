# Any Debian-like image with python3 (3.11 or later) and its venv module will do.
ARG BASE_IMAGE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY . .
# For a package mirror: --secret id=pip,src=pip.conf
RUN --mount=type=secret,id=pip,target=/etc/pip.conf \
    python3 -m venv /opt/covid-risk \
    && /opt/covid-risk/bin/pip install --no-cache-dir -c constraints.txt . \
    && /opt/covid-risk/bin/pip uninstall --yes pip setuptools

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin covid-risk \
    && install -d -o covid-risk -m 700 /var/lib/covid-risk
COPY --from=build /opt/covid-risk /opt/covid-risk
ENV PATH=/opt/covid-risk/bin:$PATH \
    COVID_RISK_STATE=/var/lib/covid-risk \
    COVID_RISK_SERVER__HOST=0.0.0.0 \
    COVID_RISK_SERVER__PORT=8080
USER 10001
WORKDIR /var/lib/covid-risk
VOLUME /var/lib/covid-risk
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=15s CMD ["python", "-m", "covid_risk.healthcheck"]
ENTRYPOINT ["covid-risk"]
CMD ["serve", "--config", "/etc/covid-risk/site.yaml"]
