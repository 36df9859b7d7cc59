"""Signoff's side of each operation. Each method makes one request, checks it and gives its time."""

from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import Any

from benchmarks import samples
from benchmarks.client import Client
from benchmarks.data import corpus
from benchmarks.data.corpus import Story, mailbox, numbers_in, order_number
from benchmarks.servers import Server
from mail.composing import reply_id

PAGE = 50


def signed_in(server: Server, login: str) -> Client:
    return Client(server.port).sign_in("/accounts/login/", login=f"{login}@shop.test")


def with_token(server: Server, login: str) -> Client:
    token = server.database.command("create_token", f"{login}@shop.test").strip()
    return Client(server.port, token=token)


def ticket_body(story: Story) -> dict[str, str]:
    about = {"subject": story.subject, "body": story.question, "team": f"team{story.team}"}
    return about | {"customer_email": story.email, "customer_name": story.name}


class Ours:
    def __init__(self, server: Server) -> None:
        self.server, self.database = server, server.database
        self.tickets = tickets = server.database.tickets
        # The scheduler, which is stopped, would have merged what an earlier run wrote.
        self.database.rows("SELECT gin_clean_pending_list('ticket_by_term')")
        self.agent, self.supervisor = signed_in(server, "agent0"), signed_in(server, "supervisor")
        self.agent_api, self.shop = with_token(server, "agent0"), with_token(server, "integration")
        self.rare = samples.words_ranked(samples.RARE, tickets)
        self.common = cycle(samples.COMMON_WORDS)
        self.to_read = samples.loaded(tickets, closed=False)
        self.to_confirm = samples.loaded(tickets, closed=False)
        self.to_reopen = samples.loaded(tickets, closed=True)

    @cached_property
    def team_ids(self) -> list[int]:
        slugs = [f"team{team}" for team in samples.TEAMS_SEEN]
        query = "SELECT id FROM accounts_team WHERE slug = ANY(%s)"
        return [pk for (pk,) in self.database.rows(query, slugs)]

    @cached_property
    def longest_waiting(self) -> list[int]:
        query = """SELECT subject FROM tickets_ticket WHERE status <> 'COMPLETED'
            AND team_id = ANY(%s) ORDER BY waiting_since, id LIMIT %s"""
        return numbers_in(str(self.database.rows(query, self.team_ids, PAGE)))

    def row(self, story: Story, columns: str = "t.id") -> Any:
        query = f"""SELECT {columns} FROM tickets_ticket t JOIN shop_order o ON o.id = order_id
            WHERE t.customer_email = %s AND o.number = %s"""
        return self.database.rows(query, story.email, order_number(story.number))[0]

    def all_say(
        self, numbers: list[int], words: str, teams: list[int] = samples.TEAMS_SEEN
    ) -> bool:
        """Large data is used in place, so an earlier run may have added the words to a ticket."""
        said = "(SELECT lower(string_agg(body, ' ')) FROM tickets_message WHERE ticket_id = t.id)"
        return all(
            samples.all_say([number], words, self.tickets, teams)
            or (
                samples.all_say([number], "", self.tickets, teams)
                and all(word in self.row(corpus.story(number), said)[0] for word in words.split())
            )
            for number in numbers
        )

    def inbox(self) -> float:
        page = self.agent.get("/tickets/", view="open")
        return page.ms_if(numbers_in(page.text) == self.longest_waiting)

    def search_rare(self) -> float:
        word, number = next(self.rare)
        page = self.agent.get("/tickets/list/", q=word)
        found = numbers_in(page.text)
        # Two common Chinese words side by side can spell a rare one, which then fills the page.
        full = len(found) == PAGE and self.all_say(found, word)
        return page.ms_if(number in found or full)

    def search_common(self) -> float:
        page = self.agent.get("/tickets/list/", q=(word := next(self.common)))
        found = numbers_in(page.text)
        return page.ms_if(len(found) == PAGE and self.all_say(found, word))

    @cached_property
    def waiting(self) -> int:
        query = """SELECT count(*) FROM tickets_ticket
            WHERE status <> 'COMPLETED' AND team_id = ANY(%s)"""
        return int(self.database.rows(query, self.team_ids)[0][0])

    def dashboard(self) -> float:
        page = self.supervisor.get("/dashboard/")
        return page.ms_if(f">{self.waiting}<" in page.text.replace(",", ""))

    def ticket(self) -> float:
        story = next(self.to_read)
        page = self.agent.get(f"/tickets/{self.row(story)[0]}/")
        return page.ms_if(story.reply in page.text and story.answer in page.text)

    def create_by_api(self) -> float:
        story = samples.new_story()
        answer = self.shop.post_json("/api/v1/tickets/", ticket_body(story))
        return answer.ms_if(self._stored(story, story.question))

    def create_by_form(self) -> float:
        story = samples.new_story()
        form = ticket_body(story) | {"external_id": f"form-{story.number}"}
        answer = self.agent.post("/tickets/new/", form, status=302)
        return answer.ms_if(self._stored(story, story.question))

    def reply_by_form(self) -> float:
        ticket_id, _version, run_id = self.waiting_draft()
        form = self.agent.get(f"/tickets/{ticket_id}/").composer()
        answer = self.agent.post(f"/tickets/{ticket_id}/confirm/", form, status=200, htmx=True)
        return answer.ms_if(self._approved(run_id))

    def reply_by_api(self) -> float:
        ticket_id, version, run_id = self.waiting_draft()
        path = f"/api/v1/tickets/{ticket_id}/"
        draft = self.agent_api.get(path).json()["run"]["suggestion"]["draft_reply"]
        body = {"expected_version": version, "ai_run_id": str(run_id), "final_reply": draft}
        answer = self.agent_api.post_json(f"{path}confirmations/", body | {"action": "CONFIRMED"})
        return answer.ms_if(self._approved(run_id))

    def mail_new(self) -> float:
        story = samples.new_story()
        to = mailbox(story.team)
        answer = self.shop.post_mail(f"/api/v1/inbound-mail/{to}/", story.mail(to=to))
        return answer.ms_if(self._stored(story, story.question))

    def mail_reply(self) -> float:
        story, fresh = next(self.to_reopen), samples.new_story()
        replied = "t.id, (SELECT id FROM tickets_action WHERE ticket_id = t.id LIMIT 1)"
        (ticket_id, action_id), to = self.row(story, replied), mailbox(story.team)
        again = replace(story, number=fresh.number, answer=fresh.question)
        raw = again.mail(to=to, replying_to=reply_id(action_id, 1, "shop.test"))
        answer = self.shop.post_mail(f"/api/v1/inbound-mail/{to}/", raw)
        threaded = answer.json()["ticket_id"] == str(ticket_id)
        return answer.ms_if(threaded and self._stored(story, fresh.question))

    def waiting_draft(self) -> Any:
        rows = (
            self.row(each, "t.status, t.id, version, active_run_id") for each in self.to_confirm
        )
        return next(row[1:] for row in rows if row[0] == "WAIT_CONFIRM")

    def _stored(self, story: Story, text: str) -> object:
        query = """SELECT 1 FROM tickets_ticket t JOIN tickets_message m ON ticket_id = t.id
            WHERE customer_email = %s AND subject = %s AND body = %s
            AND active_run_id IS NOT NULL"""
        return self.database.rows(query, story.email, story.subject, text)

    def _approved(self, run_id: object) -> object:
        query = "SELECT 1 FROM ai_runs_confirmation WHERE run_id = %s AND reply_id IS NOT NULL"
        return self.database.rows(query, run_id)
