from accounts.access import system_user
from knowledge.documents import publish_version
from knowledge.indexing import index_versions


def publish(slug, title, text, **options):
    """An indexed version, live unless `options` (those of `publish_version`) say otherwise."""
    options = {"actor": system_user(), "wake_worker": False, **options}
    version, _ = publish_version(slug=slug, title=title, text=text, **options)
    index_versions()
    version.refresh_from_db()
    return version
