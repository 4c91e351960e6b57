# The service with PostgreSQL, for a TLS proxy on the same host. See docs/deployment.md.
services:
  service:
    build: .
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    ports: ["127.0.0.1:8080:8080"]
    environment:
      COVID_RISK_SERVER__BEHIND_PROXY: "true"
      COVID_RISK_AUDIT__DATABASE: postgresql://covid_risk@database/covid_risk
      COVID_RISK_EXPLANATION__SECRET: ${EXPLANATION_SECRET:?set it to 32 or more random characters}
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the audit database}
    volumes:
      - ./site:/etc/covid-risk:ro
      - state:/var/lib/covid-risk
    # Started first but not waited for: cards are served while the database is down.
    depends_on: [database]

  database:
    image: docker.io/library/postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: covid_risk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the audit database}
    healthcheck:
      test: [CMD, pg_isready, -U, covid_risk]
      interval: 15s
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  state:
  database:
