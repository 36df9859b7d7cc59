from django.apps import AppConfig


class LauncherConfig(AppConfig):
    """Makes `serve` and `demo` commands."""

    name = "config"
