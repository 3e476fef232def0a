"""A vendor's .deb, built on the spot."""

import subprocess


def build_deb(folder, name, after_install="true"):
    """It installs the command `name`, which lies in /opt and prints "ledger opened"."""
    tree = folder / name
    files = {
        "DEBIAN/control": f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: A\nDescription: B\n",
        "DEBIAN/postinst": f"#!/bin/sh -e\n{after_install}\n",
        f"opt/{name}/ledger": "#!/bin/sh\necho ledger opened\n",
    }
    for path, text in files.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(text)
    (tree / "usr/bin").mkdir(parents=True)
    (tree / "usr/bin" / name).symlink_to(f"/opt/{name}/ledger")
    subprocess.run(["chmod", "-R", "755", tree], check=True)
    subprocess.run(["dpkg-deb", "--root-owner-group", "--build", tree], check=True, capture_output=True)
    return folder / f"{name}.deb"
