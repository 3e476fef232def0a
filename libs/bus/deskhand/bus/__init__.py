"""NATS: the stream that carries events, and the commands that reach computers."""
