"""What is live at each moment is what the saves said."""

import io
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import uuid4

import pytest
from django.utils import timezone

from knowledge import documents
from knowledge.availability import in_force, withdrawn_versions
from knowledge.gaps import gap_groups, record_gap
from knowledge.importing import File, import_files
from knowledge.lifecycle import follow_schedule, lock_versions, put_in_place
from knowledge.merging import merged
from knowledge.models import Document, Version
from knowledge.timeline import Timeline

pytestmark = pytest.mark.django_db
TODAY = datetime(2090, 1, 1, tzinfo=UTC)
PAGE = "/knowledge/documents/returns/"


def day(number):
    return None if number is None else TODAY + timedelta(number)


def policy(days, fee=5):
    return f"You can return items within {days} days.\n\nThe label costs ${fee} each time."


class Desk:
    """One policy under a clock that the test moves. Passages play no part, so none are made."""

    def __init__(self, editor, client):
        self.editor, self.client, self.today = editor, client, 0
        client.force_login(editor)

    def run_workers(self):
        locked = lock_versions(Document.objects.values_list("pk", flat=True))
        put_in_place([each for each in locked if each.status == "PROCESSING"], locked)
        follow_schedule()

    def save(self, text, **options):
        fields = {"slug": "returns", "title": "Returns", "text": text, "wake_worker": False}
        documents.publish_version(actor=self.editor, **fields, **options)
        self.run_workers()

    def edit(self, number, **changes):
        """In the editor, as it comes filled in. Gives the sentences that answer the save."""
        address = f"{PAGE}edit/?version={number}"
        filled = self.client.get(address).context["form"].initial
        typed = {name: value for name, value in (filled | changes).items() if value}
        page = self.client.post(address, typed, follow=True)
        self.run_workers()
        return " ".join(map(str, page.context["messages"]))

    def upload(self, text, **terms):
        found = [File("returns.md", lambda: io.BytesIO(text.encode()))]
        [result] = import_files(actor=self.editor, found=found, terms=terms)
        self.run_workers()
        return result.summary

    def live(self):
        return Version.objects.filter(in_force()).first()

    def told_on(self, today):
        self.today = today
        self.run_workers()
        return self.live() and self.live().text


@pytest.fixture
def desk(editor, client, monkeypatch, settings):
    settings.SESSION_COOKIE_AGE = 100 * 365 * 24 * 3600
    desk = Desk(editor, client)
    monkeypatch.setattr(timezone, "now", lambda: day(desk.today))
    desk.save(policy(30))
    return desk


def test_moving_a_scheduled_version_calls_off_its_old_date(desk):
    desk.edit(1, text=policy(14), starts_at=day(10))
    assert desk.edit(2, starts_at=day(59)) == (
        "Saved as version 3. Customers are now told version 1. From 2090-03-01 00:00 UTC "
        "customers will be told version 3. Version 2 will not go live."
    )
    assert [desk.told_on(10), desk.told_on(59)] == [policy(30), policy(14)]


def test_a_correction_reaches_the_scheduled_version(desk):
    desk.edit(1, text=policy(14), starts_at=day(10))
    assert "Version 4 is the scheduled change with" in desk.edit(1, text=policy(30, fee=7))
    assert [desk.told_on(9), desk.told_on(10)] == [policy(30, fee=7), policy(14, fee=7)]


def test_a_scheduled_version_that_would_undo_a_correction_is_held(desk):
    desk.edit(1, text="For $5 we collect it. Ask within a fortnight.", starts_at=day(10))
    assert "Version 2 would have undone" in desk.edit(1, text=policy(30, fee=7))
    assert "Version 2 is no longer scheduled" in desk.client.get(PAGE).text
    desk.edit(2, text="For $7 we collect it.")
    assert [desk.told_on(9), desk.told_on(10)] == [policy(30, fee=7), "For $7 we collect it."]


def test_a_corrected_upload_is_live_at_once_while_another_is_scheduled(desk):
    desk.upload(policy(14), starts_at=day(10))
    assert "version 3 as soon as it is indexed" in desk.upload(policy(30, fee=7))
    assert [desk.told_on(0), desk.told_on(10)] == [policy(30, fee=7), policy(14, fee=7)]


def test_an_upload_of_the_scheduled_text_does_not_publish_it_early(desk):
    desk.upload(policy(14), starts_at=day(10))
    desk.upload(policy(14, fee=7))
    desk.upload(policy(15, fee=7), starts_at=day(20))
    assert [desk.told_on(19), desk.told_on(20)] == [policy(30), policy(15, fee=7)]


def test_after_a_temporary_change_the_earlier_text_returns_as_a_new_version(desk):
    first = desk.live()
    assert "the earlier text returns, as version 3" in desk.edit(1, text=policy(60), ends_at=day(9))
    assert "The text of version 1 returns." in desk.client.get(PAGE).text
    assert [desk.told_on(8), desk.told_on(9)] == [policy(60), policy(30)]
    assert desk.live().number == 3 and withdrawn_versions([first.pk]) == {first.pk}


@pytest.mark.parametrize("how", ["same words", "asked", "return withdrawn", "all withdrawn"])
def test_a_policy_can_still_be_ended(desk, how):
    desk.edit(
        1, text=policy(30 if how == "same words" else 60), ends_at=day(9), then_stop=how == "asked"
    )
    if how.endswith("withdrawn"):
        number = 3 if how == "return withdrawn" else None
        documents.disable_document(actor=desk.editor, slug="returns", reason="No", number=number)
    assert desk.told_on(9) is None


def test_a_released_candidate_keeps_the_schedule_in_step(desk):
    desk.edit(1, text=policy(14), starts_at=day(10))
    assert "held until someone" in desk.edit(1, text=policy(30, fee=7), candidate=True)
    documents.release_version(actor=desk.editor, slug="returns", number=3)
    assert [desk.told_on(0), desk.told_on(10)] == [policy(30, fee=7), policy(14, fee=7)]


def test_an_edit_does_not_undo_a_change_that_started_meanwhile(desk):
    desk.save(policy(14), starts_at=day(1))
    typed = {"text": policy(30, fee=7), "expected_number": 2, "live_number": 1}
    desk.told_on(1)
    page = desk.client.post(f"{PAGE}edit/?version=1", typed)
    assert page.status_code == 409 and "Version 2 went live while" in page.text


def test_rest_tells_the_timeline(desk, api):
    body = {"slug": "returns", "title": "Returns", "text": policy(60), "ends_at": day(9)}
    answer = api(desk.editor).post("/api/v1/documents/", body, format="json").json()
    assert [period["number"] for period in answer["timeline"]] == [2, 3]
    assert "earlier text returns" in answer["summary"]


def test_writing_from_a_gap_carries_the_question_over(desk, team):
    gap = record_gap(question="Do you sell gift cards?", team_id=team.pk, ticket_id=uuid4())
    address = f"/knowledge/write/?gap={gap.topic}"
    assert address in desk.client.get("/knowledge/gaps/").text
    assert "## Do you sell gift cards?" in desk.client.get(address).text
    desk.client.post(address, {"title": "Gift cards", "text": "Yes.", "expected_number": 0})
    assert gap_groups(desk.editor) == []


@pytest.mark.parametrize(
    ("corrected", "other", "result"),
    [
        ("七天退货，运费8元。", "十五天退货，运费5元。", "十五天退货，运费8元。"),
        ("七天退货，运费8元。", "七天退货，运费9元。", "七天退货，运费9元。"),
        ("七天退货，运费5元。\n甲", "乙\n七天退货，运费5元。", "乙\n七天退货，运费5元。\n甲"),
        ("七天退货，运费8元。", "5元七天退货", None),
    ],
)
def test_merging(corrected, other, result):
    assert merged("七天退货，运费5元。", corrected, other) == result


@dataclass(frozen=True)
class Wish:
    start: int
    end: int | None
    days: int
    temporary: bool


def wished(wishes, today, started_by=None):
    """The latest to have started. If that was for a while and is over, the one before it."""
    for wish in sorted(wishes, key=lambda wish: wish.start)[::-1]:
        if wish.start <= (today if started_by is None else started_by):
            if wish.end is None or today < wish.end:
                return wish
            if not wish.temporary:
                return None
    return None


@pytest.mark.parametrize("seed", range(6))
def test_what_is_live_is_what_the_saves_said(desk, seed):
    dice, fresh = random.Random(seed), count(100)
    wishes, fee, ended = [Wish(0, None, 30, False)], 5, set()
    for _step in range(14):
        today, line = desk.today, Timeline(Version.objects.all())
        now, coming = wished(wishes, today), [w for w in wishes if w.start > today]
        free = [d for d in range(today + 1, today + 12) if d not in {w.start for w in wishes}]
        start, stop = dice.choice(free), dice.random() < 0.1
        end = dice.choice([None, start + dice.randint(1, 9), start + dice.randint(1, 9)])
        action = dice.choice(
            ["schedule", "schedule", "move", "cancel", "fee", "now", "wait", "wait"]
        )
        if action in ("move", "cancel") and coming:
            wish = dice.choice(coming)
            number = next(v.number for v in line.declared if v.start == day(wish.start))
            wishes.remove(wish)
            if action == "cancel":
                documents.disable_document(
                    actor=desk.editor, slug="returns", reason="No", number=number
                )
            else:
                wishes.append(replace(wish, start=start, end=wish.end and start + 3))
                dates = {"starts_at": day(start), "ends_at": day(wishes[-1].end)}
                stops = not wish.temporary
                desk.save(policy(wish.days, fee), based_on=number, then_stop=stops, **dates)
        elif action in ("schedule", "now") and now:
            if action == "now":
                start, stop = today, False
                # It takes the place of the temporary change that is running, and of any over.
                over = [w for w in wishes if w.start <= today and w.end and w.end <= today]
                wishes = [w for w in wishes if not (w.temporary and (w == now or w in over))]
            returns = end and not stop and wished(wishes, end, started_by=start)
            wishes.append(Wish(start, end, next(fresh), bool(returns)))
            dates = {"starts_at": day(start), "ends_at": day(end), "then_stop": not returns}
            desk.save(policy(wishes[-1].days, fee), based_on=line.current.number, **dates)
        elif action == "fee" and now:
            fee += 1
            desk.save(policy(now.days, fee))
        elif action == "wait":
            desk.today += dice.randint(1, 4)

        told = desk.told_on(desk.today)
        line = Timeline(Version.objects.all())
        for later in range(desk.today, desk.today + 25):
            wish, version = wished(wishes, later), line.at(day(later))
            assert (version and version.text) == (wish and policy(wish.days, fee)), (action, later)
        assert told == (line.current and line.current.text)
        assert not (desk.live() and desk.live().pk in ended)
        ended |= {each.pk for each in line.versions if each.status == "DISABLED"}
