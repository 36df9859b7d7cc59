from django.contrib.admin import site

from workbench.admin_navigation import SECTIONS


def test_every_model_in_the_admin_has_a_place_in_its_sidebar():
    assert site.urls and not site.check(None)
    listed = {label for _title, pages in SECTIONS for label, *_rest in pages}
    assert listed == {model._meta.label_lower for model in site._registry}


def test_the_admin_has_no_password_form_of_its_own(client, admin):
    client.force_login(admin)
    assert client.post("/admin/password_change/").url == "/accounts/password/change/"
