import json
import re

import pytest
from django.utils import translation

from ai_runs import reasons
from ai_runs.models import AIRun
from checks.findings import Finding
from core.errors import Invalid
from core.inputs import clean_text
from workbench import catalogue

REFRESH = "Run ./run refresh_translations and translate what it lists."
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[sdfgr%]|\{\w*\}|</?\w+")


@pytest.fixture(scope="module")
def chinese():
    return catalogue.read()


def test_every_marked_string_is_translated(chinese):
    marked = [entry for entry in catalogue.marked_strings() if entry.id]
    assert len(marked) > 1000
    assert [m.id for m in marked if chinese.get(m.id, m.context) is None] == [], REFRESH
    assert catalogue.untranslated(chinese) == [], REFRESH


def test_translations_keep_their_placeholders(chinese):
    pairs = [
        (m.id[1], m.string[0]) if m.pluralizable else (m.id, m.string) for m in chinese if m.id
    ]
    assert [
        source
        for source, text in pairs
        if sorted(PLACEHOLDER.findall(source)) != sorted(PLACEHOLDER.findall(text))
    ] == []


def test_the_compiled_catalogue_is_up_to_date(chinese):
    assert catalogue.MO.read_bytes() == catalogue.compiled(chinese), REFRESH


def test_django_reads_the_catalogue():
    with translation.override("zh-hans"):
        assert translation.gettext("Inbox") == "收件箱"
        assert translation.pgettext("of a reply", "Delivery") == "发送状态"
        assert translation.ngettext("%d ticket updated.", "%d tickets updated.", 1) % 1 == (
            "已更新 1 个工单。"
        )


@pytest.mark.parametrize(
    ("language", "refusal"), [("en", "reason must not be empty."), ("zh-hans", "原因不能为空。")]
)
def test_a_refusal_names_its_field_in_the_readers_language(language, refusal):
    with translation.override(language), pytest.raises(Invalid, match=refusal):
        clean_text(" ", field="reason", limit=10)


def test_a_stored_reason_is_shown_in_the_readers_language_and_todays_words(ticket, monkeypatch):
    AIRun.objects.update(detail=reasons.REQUEST_REFUSED(418))
    finding = json.dumps(
        Finding("STRUCTURE_INVALID", params={"reason": reasons.TIMED_OUT()}).to_json()
    )
    with translation.override("zh-hans"):
        assert AIRun.objects.get().detail == "服务商拒绝了请求（418）。"
        assert Finding.from_json(json.loads(finding)).detail.endswith("模型响应超时。")

    monkeypatch.setattr("core.reasons._MESSAGES", {"REQUEST_REFUSED": "Turned down with %d."})
    assert AIRun.objects.get().detail == "Turned down with 418."
    assert Finding.from_json(json.loads(finding)).detail.endswith("did not answer in time.")
