# The conformance test reads this line, to run the plugin on the same Node.
ARG NODE_MAJOR=24

FROM node:${NODE_MAJOR}-bookworm-slim AS build
WORKDIR /weir
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# The image gets the very zip that is installed by hand, which carries this stage's Node.
FROM build AS unzipped
RUN npx extract-zip "$(npx tsx scripts/package.ts)" /plugins

# An engine of a cluster, which needs no SQLite.
FROM node:${NODE_MAJOR}-bookworm-slim AS cluster-engine
COPY --from=build /weir/build/cli /usr/share/weir/
USER node
EXPOSE 7464
ENTRYPOINT ["node", "/usr/share/weir/main.mjs", "serve", "--host", "0.0.0.0"]

# Node and SQLite's binary need glibc, which the default Alpine image lacks.
FROM grafana/grafana:13.2.3-ubuntu

# Not under /var/lib/grafana, where a volume would hide it.
ENV GF_PATHS_PLUGINS=/usr/share/weir/plugins
COPY --from=unzipped --chown=472:0 /plugins /usr/share/weir/plugins
COPY --from=build /weir/build/demo.js /usr/share/weir/demo.js

COPY docker/grafana.ini /etc/grafana/grafana.ini
COPY provisioning/datasources /etc/grafana/provisioning/datasources
USER root
RUN mkdir /etc/grafana/provisioning/solutions && chown 472:0 /usr/share/weir/plugins \
  && ln -s /usr/share/weir/plugins/weir-aggregation-app/node/bin/node /usr/local/bin/node
USER 472

EXPOSE 3000 7464
