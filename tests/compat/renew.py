"""`python -m tests.compat.renew`: adds what is new to the samples and the snapshot. It accepts no break."""

import sys

from tests.compat import samples, surface


def main():
    today = surface.today()
    if surface.FILE.exists() and (broken := surface.breaks(surface.stored(), today)):
        sys.exit("\n".join(["Nothing was renewed, since this would break programs:", *broken]))
    surface.FILE.write_text(today.as_json())
    print(f"{len(set(today.promises))} promises; {samples.renew()} new samples of events.")


if __name__ == "__main__":
    main()
