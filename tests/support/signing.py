"""A routine that signs the guest book from the shell. A row's note can make it go wrong."""

import json

_ASK = "import sys, urllib.request as r; sys.exit(sys.argv[1] not in r.urlopen('{url}').read().decode())"
_POST = (
    "import sys, urllib.parse as p, urllib.request as r; "
    "r.urlopen('{url}', p.urlencode(dict(name=sys.argv[1], note=sys.argv[2])).encode())"
)


def signing(book, *, verifies=False, key="name", fails_on="fail"):
    """`fail` stops before anything is sent, and `gate` waits there until the book lists Go.

    `refuse` is sent and not taken. `hang` is taken, and never ends.
    """
    url = f"http://{book.address}/"
    ask, post = (f'python3 -Sc "{code.format(url=url)}"' for code in (_ASK, _POST))
    script = {
        "format": 1,
        "params": [{"name": "name"}, {"name": "note"}],
        "key": key,
        "setup": [{"do": "run", "text": "touch ~/ready"}],
        "between": [{"do": "run", "text": "test -e ~/ready"}],
        "steps": [
            {
                "do": "run",
                "text": f"while test {{{{note}}}} = gate && ! {ask} '>Go:'; do sleep 0.1; done; "
                f"test {{{{note}}}} != {fails_on}",
                "commits": False,
            },
            {
                "do": "run",
                "text": f"test {{{{note}}}} != refuse && {post} {{{{name}}}} {{{{note}}}} && "
                "while test {{note}} = hang; do sleep 0.1; done",
                "commits": True,
            },
        ],
        "verify": f"{ask} '>'{{{{name}}}}:" if verifies else "",
        "patience_s": 1,
    }
    return json.dumps(script)
