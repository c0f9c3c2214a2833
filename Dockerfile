FROM node:24-bookworm-slim AS build
WORKDIR /weir
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# An engine of a cluster, which needs no SQLite.
FROM node:24-bookworm-slim AS cluster-engine
COPY --from=build /weir/build/cli /usr/share/weir/
USER node
EXPOSE 7464
ENTRYPOINT ["node", "/usr/share/weir/main.mjs", "serve", "--host", "0.0.0.0"]

# Node and SQLite's binary need glibc, which the default Alpine image lacks.
FROM grafana/grafana:13.2.3-ubuntu
COPY --from=build /usr/local/bin/node /usr/local/bin/node

# Not under /var/lib/grafana, where a volume would hide it.
ENV GF_PATHS_PLUGINS=/usr/share/weir/plugins
COPY --from=build --chown=472:0 /weir/dist /usr/share/weir/plugins/weir-aggregation-app
COPY --from=build /weir/build/demo.js /usr/share/weir/demo.js

COPY docker/grafana.ini /etc/grafana/grafana.ini
COPY provisioning/plugins /etc/grafana/provisioning/plugins
COPY provisioning/datasources /etc/grafana/provisioning/datasources
USER root
RUN mkdir /etc/grafana/provisioning/solutions && chown 472:0 /usr/share/weir/plugins
USER 472

EXPOSE 3000 7464
