"""django-helpdesk's side of each operation, in every way that it offers to do it quickly."""

import json
from base64 import b64encode
from dataclasses import replace
from functools import cached_property
from itertools import cycle

from benchmarks import samples
from benchmarks.client import Answer, Client
from benchmarks.data.corpus import Story, mailbox, numbers_in
from benchmarks.data.theirs import OPEN, REOPENED, RESOLVED, reply_id
from benchmarks.servers import Server

PAGE = 25
_QUEUES = [team + 1 for team in samples.TEAMS_SEEN]


class Theirs:
    def __init__(self, server: Server) -> None:
        self.database = server.database
        self.tickets = tickets = server.database.tickets
        self.agent = Client(server.port).sign_in("/login/", username="agent0")
        self.poller = Client(server.port)
        self.rare = samples.words_ranked(samples.RARE, tickets)
        self.common = cycle(samples.COMMON_WORDS)
        self.to_read = samples.loaded(tickets, closed=False)
        self.to_confirm = samples.loaded(tickets, closed=False)
        self.to_reopen = samples.loaded(tickets, closed=True)

    @cached_property
    def longest_waiting(self) -> list[int]:
        query = """SELECT title FROM helpdesk_ticket WHERE status IN (1, 2)
            AND queue_id = ANY(%s) ORDER BY created LIMIT %s"""
        return numbers_in(str(self.database.rows(query, _QUEUES, PAGE)))

    def _rows(self, **query: object) -> Answer:
        """The JSON that fills its ticket table, without the page around it."""
        encoded = b64encode(json.dumps({"sorting": "created", **query}).encode()).decode()
        return self.agent.get(f"/datatables_ticket_list/{encoded}", length=PAGE)

    def inbox(self) -> float:
        page = self._rows(filtering={"status__in": [OPEN, REOPENED]})
        return page.ms_if(_numbers(page) == self.longest_waiting)

    def search_rare(self) -> float:
        word, number = next(self.rare)
        page = self._rows(search_string=word, sortreverse=True)
        return page.ms_if(number in _numbers(page) or page.json()["recordsFiltered"] > PAGE)

    def search_common(self) -> float:
        page = self._rows(search_string=(word := next(self.common)), sortreverse=True)
        found = _numbers(page)
        return page.ms_if(len(found) == PAGE and samples.all_say(found, word, self.tickets))

    def dashboard(self) -> float:
        page = self.agent.get("/dashboard/")
        shown = numbers_in(page.text)
        return page.ms_if(len(shown) >= PAGE and samples.all_say(shown, "", self.tickets))

    def ticket(self) -> float:
        story = next(self.to_read)
        page = self.agent.get(f"/tickets/{story.number + 1}/")
        return page.ms_if(story.reply in page.text and story.answer in page.text)

    def create_by_api(self) -> float:
        story = samples.new_story()
        body = _ticket_body(story) | {"description": story.question}
        answer = self.agent.post_json("/api/tickets/", body)
        return answer.ms_if(self._stored(answer.json()["id"], story.question))

    def create_by_form(self) -> float:
        story = samples.new_story()
        form = _ticket_body(story) | {"body": story.question}
        answer = self.agent.post("/tickets/submit/", form, status=302)
        pk = int(answer.headers["Location"].split("/")[-2])
        return answer.ms_if(self._stored(pk, story.question))

    def reply_by_form(self) -> float:
        story, text = next(self.to_confirm), samples.new_story().reply
        pk = story.number + 1
        form = {"comment": text, "public": 1, "new_status": RESOLVED, "title": story.subject}
        form |= {"priority": 3, "queue": story.team + 1, "owner": 1}
        answer = self.agent.post(f"/tickets/{pk}/update/", form, status=302)
        return answer.ms_if(self._stored(pk, text))

    def reply_by_api(self) -> float:
        pk, text = next(self.to_confirm).number + 1, samples.new_story().reply
        body = {"ticket": pk, "user": 1, "comment": text, "public": True, "new_status": RESOLVED}
        return self.agent.post_json("/api/followups/", body).ms_if(self._stored(pk, text))

    def mail_new(self) -> float:
        story = samples.new_story()
        to = mailbox(story.team)
        answer = self.poller.post_mail(f"/inbound-mail/{to}/", story.mail(to=to))
        return answer.ms_if(self._stored(answer.json()["ticket_id"], story.question))

    def mail_reply(self) -> float:
        story, fresh = next(self.to_reopen), samples.new_story()
        again, to = replace(story, number=fresh.number, answer=fresh.question), mailbox(story.team)
        raw = again.mail(to=to, replying_to=reply_id(story.number))
        answer = self.poller.post_mail(f"/inbound-mail/{to}/", raw)
        return answer.ms_if(self._stored(story.number + 1, fresh.question))

    def _stored(self, pk: int, text: str) -> object:
        query = "SELECT 1 FROM helpdesk_followup WHERE ticket_id = %s AND starts_with(comment, %s)"
        return self.database.rows(query, pk, text)


def _numbers(page: Answer) -> list[int]:
    return numbers_in(" ".join(row["title"] for row in page.json()["data"]))


def _ticket_body(story: Story) -> dict[str, object]:
    about = {"title": story.subject, "submitter_email": story.email}
    return {**about, "queue": story.team + 1, "priority": 3}
