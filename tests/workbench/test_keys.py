import re
from collections import Counter

from tests.workbench.screen import Screen


def test_no_key_on_the_ticket_screen_does_two_things(supervisor, ticket):
    screen = Screen(supervisor, ticket)
    keys = Counter(re.findall(r'data-key="(.)"', screen.client.get(screen.url).text))
    assert len(keys) > 10
    assert [key for key, count in keys.items() if count > 1] == []
