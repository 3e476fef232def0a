"""Plays a task with only what an agent gets: its words, its files and its site, over HTTP."""

import re
import subprocess
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from deskhand.evals.case import Evidence
from deskhand.evals.judging import judge

OPENER = build_opener(ProxyHandler({}))


class Seat:
    def __init__(self, case, sites, folder, seed=0):
        self.case, self.folder, self.url = case, folder, None
        self.report, self.result = "Done.", None
        self.world = case.prepare(seed, lambda site: self._publish(sites, site))
        for name in ("inputs", "outputs"):
            (folder / name).mkdir(parents=True)
        for name, data in self.world.files.items():
            (folder / "inputs" / name).write_bytes(data)

    def _publish(self, sites, site):
        self.url = sites.add(site).url
        return self.url

    def told(self, pattern):
        return re.search(pattern, self.world.description)[1]

    def get(self, path=""):
        with OPENER.open(self.url + path) as response:
            return response.read().decode()

    def post(self, path="", /, **fields):
        with OPENER.open(self.url + path, urlencode(fields).encode()) as response:
            return response.read().decode()

    def rows(self, path=""):
        rows = re.findall(r"<tr>(<td.*?)</tr>", self.get(path))
        return [[re.sub("<.*?>", "", cell) for cell in re.findall(r"<td>(.*?)</td>", row)] for row in rows]

    def sh(self, command):
        return subprocess.check_output(command, shell=True, cwd=self.folder, text=True)

    def read(self, name):
        return (self.folder / "inputs" / name).read_text()

    def write(self, name, text):
        (self.folder / "outputs" / name).write_text(text)

    def judged(self, status="COMPLETED"):
        return judge(
            self.case, self.world, Evidence(self.folder / "outputs", status, self.report, self.result)
        )
