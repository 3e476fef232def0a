"""Small routines, as a person would write them."""

import base64
import io

from PIL import Image

GREETING = """\
format: 1
description: Greet {{Full name}} in writing.
params:
- {name: Full name, example: Ada}
- {name: code, default: 007}
key: Full name
makes_files: true
verify: test -s outputs/greeting.txt

steps:
# The whole job.
- do: run
  text: |
    printf '%s/%s/' {{Full name}} {{code}} >outputs/greeting.txt
    cat inputs/* >>outputs/greeting.txt 2>/dev/null || true
"""


def png(size=(40, 12), kind="PNG"):
    file = io.BytesIO()
    Image.linear_gradient("L").resize(size).save(file, kind)
    return file.getvalue()


def clicking(description="Save it.", picture=None):
    return f"""\
format: 1
description: {description}
steps:
- do: click
  target: {{picture: save}}
pictures:
  save: {base64.b64encode(png() if picture is None else picture).decode()}
"""
