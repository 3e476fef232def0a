"""Models: events to requests, replies to events, the provider and its prices."""
