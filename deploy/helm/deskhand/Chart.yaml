apiVersion: v2
name: deskhand
description: A self-hosted computer-use agent. Postgres and NATS are your own.
type: application
version: 0.1.0
appVersion: "0.1.0"
