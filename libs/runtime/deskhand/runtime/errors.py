"""The two faults that every process knows how to answer."""


class SetupError(Exception):
    """Something that the operator must change. The message names the cause and the fix."""


class Unavailable(Exception):
    """Postgres, NATS or a machine cannot be reached just now. Trying again later is safe."""
