# Two images, built from the top of the checkout: `--target services` and `--target desktop`.

FROM --platform=$BUILDPLATFORM node:22-bookworm-slim AS page
WORKDIR /src/web
COPY web/package.json web/package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY web ./
RUN npm run build

FROM debian:12-slim AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp deskhand
ENV PATH=/opt/deskhand/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin HOME=/tmp LANG=C.UTF-8
ENTRYPOINT ["tini", "--"]

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
WORKDIR /src
COPY requirements.txt ./
# Wheels only, so neither architecture needs a compiler. py-rattler would only fetch a local Postgres.
RUN python3 -m venv /opt/deskhand \
    && grep -v '^py-rattler==' requirements.txt >pins.txt \
    && /opt/deskhand/bin/pip install --no-cache-dir --compile --no-deps --only-binary :all: -r pins.txt
COPY LICENSE README.md pyproject.toml ./
COPY scripts scripts
COPY libs libs
COPY services services
COPY --from=page /src/services/api/deskhand/api/ui/built services/api/deskhand/api/ui/built
RUN DESKHAND_SKIP_PAGE=1 /opt/deskhand/bin/pip install --no-cache-dir --compile --no-deps .
# The same lists that `make setup` installs from.
RUN /opt/deskhand/bin/python -c "from deskhand.desktopd import office, requirements; \
    print(*requirements.DEBIAN_PACKAGES, *office.PACKAGES, 'chromium')" >desktop-packages.txt

FROM base AS desktop
ARG EXTRA_PACKAGES=
COPY --from=build /src/desktop-packages.txt /opt/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        $(cat /opt/desktop-packages.txt) $EXTRA_PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o deskhand -g deskhand /var/lib/deskhand
# Not under /usr, which sandboxes can read.
COPY --from=build /opt/deskhand /opt/deskhand
ENV DESKHAND_DATA_DIR=/var/lib/deskhand
USER 10001:10001
CMD ["deskhand", "serve", "desktopd"]

FROM base AS services
# A new volume takes the owner of the folder that it is first mounted on.
RUN install -d -o deskhand -g deskhand /var/lib/deskhand /srv/deskhand/services /srv/deskhand/owner \
    /srv/deskhand/desktopd /srv/deskhand/postgres /srv/deskhand/nats
COPY --from=build /opt/deskhand /opt/deskhand
COPY --chmod=644 deploy/first_start.py /opt/first_start.py
ENV DESKHAND_DATA_DIR=/tmp/deskhand
USER 10001:10001
CMD ["deskhand", "--help"]
