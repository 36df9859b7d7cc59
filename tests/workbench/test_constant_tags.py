from django.template import Context, Template
from django.utils import translation


def test_a_remembered_tag_follows_the_language_and_a_variable_is_never_remembered():
    page = Template('{% load workbench %}{% translate "Inbox" %} {% translate word %}')

    def shown(language, word):
        with translation.override(language):
            return page.render(Context({"word": word}))

    assert shown("en", "<b>") == "Inbox &lt;b&gt;"
    assert shown("zh-hans", "zzz") == "收件箱 zzz"
    assert shown("en", "yyy") == "Inbox yyy"
