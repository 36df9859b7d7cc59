from datetime import datetime
from functools import cache

from django import template
from django.conf import settings
from django.template.loader import render_to_string
from django.templatetags.i18n import do_translate
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from core.money import format_money
from workbench import links, times
from workbench.constant_tags import remembering
from workbench.navigation import render_navigation

register = template.Library()
register.tag("translate", remembering(do_translate))
for link in (links.asset, links.icon, links.route):
    register.simple_tag(link)
    register.tag(link.__name__, remembering(register.tags[link.__name__]))
register.filter("money", format_money)


@register.simple_tag(takes_context=True)
def navigation(context: template.RequestContext) -> SafeString:
    return render_navigation(context["user"], context.request.path)


@register.simple_tag
def shortcuts() -> str:
    return _shortcuts(get_language())


@cache
def _shortcuts(language: str) -> str:
    return render_to_string("workbench/shortcuts.html")


@register.simple_tag
def undo_seconds() -> int:
    return settings.UNDO_SECONDS


@register.filter
def initial(name: object) -> str:
    return str(name)[:1]


@register.filter
def ago(moment: datetime | None) -> str:
    """A short age. The page's script adds the exact time, in the reader's zone, on hover."""
    if moment is None:
        return ""
    age = times.ago(timezone.now() - moment)
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), age)
