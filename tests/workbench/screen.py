"""The ticket screen as a browser without scripts would hold it."""

from bs4 import BeautifulSoup
from django.test import Client

from tests.workbench.shop import url_of


def client_of(user):
    client = Client(headers={"HX-Request": "true"})
    client.force_login(user)
    return client


def soup(response):
    return BeautifulSoup(response.content, "html.parser")


class Screen:
    def __init__(self, user, ticket, query=""):
        self.client, self.url, self.query = client_of(user), url_of(ticket), query
        self.reload()

    def reload(self):
        response = self.client.get(self.url + self.query)
        assert response.status_code == 200
        self.page = soup(response)
        return self

    @property
    def fields(self):
        """What the composer would send. Browsers drop a textarea's first line break."""
        found = {}
        for field in self.page.select("#composer [name]"):
            if field.name == "textarea":
                found[field["name"]] = field.text.removeprefix("\n")
            elif field.name == "select":
                option = field.select_one("[selected]") or field.option
                found[field["name"]] = option.get("value", option.text)
            elif field.get("type") not in ("checkbox", "file") or field.has_attr("checked"):
                found[field["name"]] = field.get("value", "on")
        return found

    def post(self, command, **changes):
        response = self.client.post(f"{self.url}{command}/{self.query}", self.fields | changes)
        if (answer := soup(response)).select_one("#screen"):
            self.page = answer
        return response

    def text(self, selector):
        return " ".join(" ".join(each.text for each in self.page.select(selector)).split())
