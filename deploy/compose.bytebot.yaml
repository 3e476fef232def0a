# docker compose -f deploy/compose.yaml -f deploy/compose.bytebot.yaml up --build --wait
# Bytebot's ports and service names. docs/bytebot.md says the rest.

x-proxy: &proxy
  OPENAI_BASE_URL: ${OPENAI_BASE_URL:-${BYTEBOT_LLM_PROXY_URL:+${BYTEBOT_LLM_PROXY_URL}/v1}}

x-through-proxy: &through-proxy
  environment: *proxy

services:
  api:
    environment:
      <<: *proxy
      DESKHAND_BYTEBOT: "1"
      DESKHAND_BYTEBOT_DESKTOP_PORT: "9990"
      DESKHAND_BYTEBOT_OPEN_TO:
      DESKHAND_PREVIEW_PORT: ${DESKHAND_PREVIEW_PORT:-9993}
      BYTEBOT_ANALYTICS_ENDPOINT: # Only so that the api can say that it is not called.
    ports: !override
      - ${DESKHAND_HOST:-127.0.0.1}:9990:9990
      - ${DESKHAND_HOST:-127.0.0.1}:${DESKHAND_PORT:-9991}:${DESKHAND_PORT:-9991}
      - ${DESKHAND_HOST:-127.0.0.1}:9992:${DESKHAND_PORT:-9991}
      - ${DESKHAND_HOST:-127.0.0.1}:${DESKHAND_PREVIEW_PORT:-9993}:${DESKHAND_PREVIEW_PORT:-9993}
    networks:
      default:
        aliases: [bytebot-agent, bytebot-desktop]

  planner: *through-proxy
  executor: *through-proxy
  reflector: *through-proxy
  summarizer: *through-proxy
  cli: *through-proxy
