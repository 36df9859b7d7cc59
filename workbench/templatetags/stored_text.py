from django import template

from core.stored_text import translate_stored

register = template.Library()
register.filter(translate_stored)
