from deskhand.cli.local.gateway import why_not_ready
from tests.local.processes import eventually
from tests.local.site import Site


def test_a_lone_api_migrates_its_database_and_is_borrowed_by_commands(tmp_path, database, nats_url):
    servers = {
        "DESKHAND_DATABASE_URL": database.url,
        "DESKHAND_DATABASE_OWNER_URL": database.owner_url,
        "DESKHAND_NATS_URL": nats_url,
    }
    with Site(tmp_path, **servers) as site:
        api = site.serve("api")
        eventually(lambda: api.poll() is not None or why_not_ready(site.settings, workers=False) is None)

        assert site.user(workers=False).communicate()[0] == f"{site.settings.server_url} borrowed\n"
        assert "planner" in why_not_ready(site.settings, workers=True)
