"""Stand-ins for Zendesk's and Freshdesk's APIs, with their paging and their rate limits.

Time passes only through `pause`, so a client that doesn't wait out a 429 never gets further.
"""

import base64
import re
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.shop_systems import Service

SECRET = "s3cret-of-the-helpdesk"
AT = "2025-03-03T09:00:00Z"
ADA = {"id": 11, "name": "Ada Bell", "email": "Ada@example.com", "role": "end-user"}
SAM = {"id": 22, "name": "Sam Reed", "email": "sam@shop.test", "role": "agent"}


class Helpdesk(Service):
    """Any path under /files/ is a file. `redirects` sends some of them elsewhere."""

    def __init__(self):
        super().__init__()
        self.tickets, self.requests, self.redirects = {}, [], {}
        self.now, self.refused, self._used = 0, 0, {}

    def pause(self, seconds):
        self.now += seconds

    def answer(self, method, path, headers, body):
        url = urlsplit(path)
        self.requests.append((url.path, headers.get("authorization")))
        if url.path in self.redirects:
            return 302, {}, {"location": self.redirects[url.path]}, None
        if isinstance(fault := self.next_fault(), int):
            return fault, {}, {}, None
        if url.path.startswith("/files/"):
            return 200, url.path, {}, fault
        if headers.get("authorization") != self.authorization:
            return 401, {"error": "invalid_token"}, {}, None
        name, allowed = self.limit(url.path)
        minute = name, self.now // 60
        self._used[minute] = self._used.get(minute, 0) + 1
        if self._used[minute] > allowed:
            self.refused += 1
            assert self.refused < 50, "The client doesn't wait."
            return 429, {}, {"retry-after": int(60 - self.now % 60)}, None
        return *self.read(url.path.removeprefix("/api/v2/"), dict(parse_qsl(url.query))), fault


def comment(pk, author, body, *, day=3, public=True, **more):
    at = f"2025-03-{day:02}T09:00:00Z"
    fields = {"id": pk, "type": "Comment", "author_id": author["id"], "created_at": at}
    return fields | {"body": body, "public": public, "attachments": [], **more}


def zendesk_ticket(number, *comments, **more):
    return {
        "url": f"https://acme.zendesk.com/api/v2/tickets/{number}.json",
        "id": number,
        "subject": "A dented kettle",
        "status": "closed",
        "priority": None,
        "tags": [],
        "created_at": AT,
        "updated_at": "2025-03-09T09:00:00Z",
        "requester_id": ADA["id"],
        "assignee_id": SAM["id"],
        "comments": list(comments or [comment(number * 1000, ADA, "It has a dent.")]),
        **more,
    }


class Zendesk(Helpdesk):
    authorization = f"Bearer {SECRET}"
    per_page = 1000

    def add(self, number, *comments, **more):
        self.tickets[number] = zendesk_ticket(number, *comments, **more)

    def limit(self, path):
        return ("export", 10) if "incremental" in path else ("account", 200)

    def read(self, path, query):
        users = {"users": [ADA, SAM]} if "users" in query.get("include", "") else {}
        if path == "incremental/tickets/cursor":
            start = int(query["cursor"][1:]) if "cursor" in query else int(query["start_time"])
            rows = sorted(self.tickets.values(), key=lambda each: each["updated_at"])
            end = start + self.per_page
            page = [{k: v for k, v in each.items() if k != "comments"} for each in rows[start:end]]
            paging = {"after_cursor": f"c{end}", "end_of_stream": end >= len(rows)}
            return 200, {"tickets": page, **paging, **users}, {}
        found = re.fullmatch(r"tickets/(\d+)/comments", path)
        if not (rows := found and self.tickets[int(found[1])]["comments"]):
            return 404, {"error": "RecordNotFound"}, {}
        start = int(query.get("page[after]", "c0")[1:])
        end = start + min(int(query["page[size]"]), 100)
        meta = {"has_more": end < len(rows), "after_cursor": f"c{end}"}
        return 200, {"comments": rows[start:end], "meta": meta, **users}, {}


class Freshdesk(Helpdesk):
    authorization = f"Basic {base64.b64encode(f'{SECRET}:X'.encode()).decode()}"
    last_page = 300
    on_list = None

    def add(self, number, *conversations, **more):
        self.tickets[number] = {
            "id": number,
            "subject": "A dented kettle",
            "description": "<div>It has a dent.</div><div>See the photo.</div>",
            "description_text": "It has a dent.  See the photo.",
            "status": 5,
            "priority": 1,
            "source": 1,
            "tags": [],
            "requester_id": ADA["id"],
            "responder_id": SAM["id"],
            "attachments": [],
            "created_at": AT,
            "updated_at": AT,
            "conversations": conversations,
            **more,
        }

    def limit(self, path):
        return "account", 50

    def read(self, path, query):
        if path == "agents":
            return self._page([{"id": SAM["id"], "contact": SAM}], query)
        if path == "tickets":
            if int(query.get("page", 1)) > self.last_page:
                return 400, {"description": "Validation failed"}, {}
            since = query.get("updated_since", "2099")  # without it, only the last 30 days
            rows = [each for each in self.tickets.values() if each["updated_at"] >= since]
            rows.sort(
                key=lambda each: each[query["order_by"]], reverse=query["order_type"] != "asc"
            )
            left_off = ("conversations", "attachments", "description", "description_text")
            requester = {"requester": ADA} if "requester" in query.get("include", "") else {}
            rows = [
                {k: v for k, v in each.items() if k not in left_off} | requester for each in rows
            ]
            if self.on_list:
                self.on_list()
            return self._page(rows, query)
        number, conversations = re.fullmatch(r"tickets/(\d+)(/conversations)?", path).groups()
        ticket = dict(self.tickets[int(number)])
        said = ticket.pop("conversations")
        return self._page(said, query) if conversations else (200, ticket, {})

    def _page(self, rows, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = {"link": f'<{self.url}/?page={page + 1}>; rel="next"'}
        return 200, rows[(page - 1) * size : page * size], link if page * size < len(rows) else {}
