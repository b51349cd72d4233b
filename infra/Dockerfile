# From the repository's root: docker build -f infra/Dockerfile --build-arg SOURCES=my-sources -t creel .
FROM node:24.11.1-bookworm-slim AS base
WORKDIR /app

FROM base AS dependencies
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM base AS build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# Not slim, since a package may compile an addon. For a private registry, add --secret id=npmrc,src=$HOME/.npmrc
FROM node:24.11.1-bookworm AS sources
COPY package.json /app/package.json
COPY infra/install-source-packages.js /app/infra/install-source-packages.js
ARG SOURCES=examples
COPY ${SOURCES} /app/sources
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc node /app/infra/install-source-packages.js /app/sources

FROM base
# With --build-arg BROWSER=true, the image of a fetcher that renders pages.
ARG BROWSER=false
RUN if [ "$BROWSER" = true ]; then apt-get update && apt-get install -y --no-install-recommends chromium fonts-liberation && rm -r /var/lib/apt/lists; fi
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json package.json
COPY libs/backends/rate-limits/buckets.lua libs/backends/rate-limits/buckets.lua
RUN ln -s /app/dist/apps/cli/main.js /usr/local/bin/creel && install -d -o node -g node /data
# Last, so that a change to a source makes one new layer.
COPY --from=sources /app/sources sources
ENV NODE_ENV=production
ENV CREEL_SOURCES=/app/sources
ENV CREEL_DATA_DIR=/data
ENV CREEL_LISTEN=0.0.0.0:7700
ENV TMPDIR=/tmp
# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7700
ENTRYPOINT ["creel"]
CMD ["coordinator"]
