"""Prints every route that Signoff has, so that a new page is timed without being listed."""

from collections.abc import Iterator

import django
from django.urls import URLResolver, get_resolver


def routes(resolver: URLResolver, prefix: str = "/") -> Iterator[str]:
    for each in resolver.url_patterns:
        route = f"{prefix}{each.pattern}"
        yield from routes(each, route) if isinstance(each, URLResolver) else [route]


if __name__ == "__main__":
    django.setup()
    print("\n".join(routes(get_resolver())))
