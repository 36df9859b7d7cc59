from django.contrib.admin import apps


class AdminConfig(apps.SimpleAdminConfig):
    default_site = "config.admin_site.SignoffAdminSite"
