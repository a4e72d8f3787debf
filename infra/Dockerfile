# From the project's root: docker build -f infra/Dockerfile -t countersign .

# The full image can compile better-sqlite3 where no binary is offered.
FROM node:22-bookworm AS build
RUN npm install --global pnpm@10
WORKDIR /app
COPY . .
# Installing also builds dist/. The second install keeps only what the program needs to run.
RUN pnpm install --frozen-lockfile \
  && rm -rf node_modules \
  && pnpm install --frozen-lockfile --prod --ignore-scripts --filter countersign \
  && pnpm rebuild better-sqlite3 esbuild

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
COPY --from=build /app/schemas schemas
RUN install -d -o node -g node -m 700 /data
ENV NODE_ENV=production \
  COUNTERSIGN_CONFIG=/config/countersign.yaml \
  COUNTERSIGN_DATA=/data \
  COUNTERSIGN_HOST=0.0.0.0
USER node
EXPOSE 7411
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7411/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/countersign.js"]
CMD ["serve"]
