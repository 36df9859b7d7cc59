from knowledge.models import Version
from knowledge.retrieval import Scope, retrieve

RETURNS = "You can return unused items within {} days of delivery for a refund."
QUESTION = "How many days do I have to return an item?"


def found(question=QUESTION, team=None, context=(), **scope):
    """The sources, as "slug v1"."""
    result = retrieve(question, scope=Scope(team and team.pk, **scope), context=context)
    return [f"{passage.document} v{passage.version}" for passage in result.passages]


def statuses(slug="returns"):
    versions = Version.objects.filter(document__slug=slug).order_by("number")
    return [version.ending or version.status for version in versions]
