"""The whole stack on one machine: Postgres, NATS and every service as children of one supervisor."""
