"""The sandbox's Chromium, over its DevTools protocol. It is read and navigated here; input is the hands'."""
