"""The host's certificate authorities, as files and variables for a sandbox."""


def variables() -> dict[str, str]:
    return {}


def files() -> dict[str, str]:
    return {}
