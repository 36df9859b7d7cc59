"""A Django project around django-helpdesk. It runs in the peer's own environment."""
