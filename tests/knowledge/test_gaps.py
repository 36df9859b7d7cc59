import pytest

from core.errors import Forbidden, NotFound
from core.ids import new_id
from knowledge.gaps import dismiss_gaps, erase_gaps, gap_groups, record_gap


def ask(team, question, ticket_id=None):
    return record_gap(question=question, team_id=team.pk, ticket_id=ticket_id or new_id())


def test_gaps_are_grouped_by_meaning_most_frequent_first(team, editor):
    ask(team, "Can I pay with Bitcoin?")
    ask(team, "Hi, do you offer gift wrapping? Thanks, Jo")
    ask(team, "Can you gift wrap my order?")
    ask(team, "Is gift wrapping available?")
    ask(team, "Do you offer a student discount?")

    groups = gap_groups(editor)
    assert [group.count for group in groups] == [3, 1, 1]
    assert groups[0].examples[-1].question == "do you offer gift wrapping?"


def test_a_ticket_counts_once_keeps_no_contact_details_and_can_be_erased(team, editor):
    first = ask(team, "Are you hiring?")
    again = ask(team, "Are you hiring? Call me on +1 415 555 0132.", first.ticket_id)
    assert "0132" not in again.question
    assert [group.count for group in gap_groups(editor)] == [1]

    erase_gaps([first.ticket_id])
    assert gap_groups(editor) == []


def test_editors_see_and_dismiss_only_their_own_teams_gaps(team, other_team, editor, agent, admin):
    mine, _ = ask(team, "Are you hiring?"), ask(other_team, "Are you hiring?")
    assert [[g.count for g in gap_groups(user)] for user in (agent, editor, admin)] == [
        [],
        [1],
        [2],
    ]
    with pytest.raises(Forbidden):
        dismiss_gaps(actor=agent, topic=mine.topic)

    dismiss_gaps(actor=editor, topic=mine.topic)
    assert [group.count for group in gap_groups(admin)] == [1]
    with pytest.raises(NotFound):
        dismiss_gaps(actor=editor, topic=mine.topic)
