import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command


def check(tmp_path, content, *options):
    file = tmp_path / "texts.jsonl"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    out, err = StringIO(), StringIO()
    call_command("check_texts", file, *options, stdout=out, stderr=err)
    return [json.loads(line) for line in out.getvalue().split("\n") if line], err.getvalue()


def test_each_row_gets_a_line_with_no_database(tmp_path):
    rows = (
        '\ufeff{"id": 1, "text": "取消好了。请告诉我验证码。"}\r\n\r\n'
        '{"id": "\\ud800", "text": "It caught fire.\u2028I will sue you."}\r\n'
        '{"id": "c", "text": ""}'
    )
    assert check(tmp_path, rows, "--rules-only")[0] == [
        {"id": 1, "claims": ["取消好了"], "asks_secret": True, "hazards": []},
        {"id": "\ud800", "claims": [], "asks_secret": False, "hazards": ["legal", "safety"]},
        {"id": "c", "claims": [], "asks_secret": False, "hazards": []},
    ]


def test_the_encoder_finds_what_no_word_gives_away(tmp_path):
    row = '{"id": 1, "text": "The handlebar snapped while I was riding and I crashed."}'
    assert check(tmp_path, row, "--rules-only")[0][0]["hazards"] == []
    assert check(tmp_path, row)[0][0]["hazards"] == ["safety"]


def test_without_the_encoder_the_rules_still_run_and_it_says_so(tmp_path, settings):
    settings.EMBEDDING_MODEL = str(tmp_path)
    settings.MODEL_CACHE = tmp_path / "cache"
    rows, errors = check(tmp_path, '{"id": 1, "text": "Hello there, friends. It exploded."}\n' * 2)
    assert [row["hazards"] for row in rows] == [["safety"], ["safety"]]
    assert errors.count("rules only") == 1


@pytest.mark.parametrize(
    "line",
    [b"{", b"[]", b'{"id": 1}', b'{"text": ""}', b'{"id": 1, "text": 5}', b"\xff", b"[" * 100_000],
    ids=range(7),
)
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(CommandError, match="Line 2"):
        check(tmp_path, b'{"id": 1, "text": "ok"}\n' + line)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("check_texts", tmp_path / "absent.jsonl")


def test_a_row_with_evidence_gets_findings_and_follow_ups(tmp_path):
    order = {"number": "A1", "status": "unfulfilled", "currency": "USD", "total": "5.00"}
    row = {"id": 1, "text": "It has shipped. I'll update you tomorrow.", "orders": [order]}
    [answer], _ = check(tmp_path, json.dumps(row), "--rules-only")
    assert answer["findings"] == [
        {"code": "WRONG_STATE", "text": "It has shipped", "blocking": True}
    ]
    assert answer["follow_ups"] == [{"text": "I'll update you tomorrow", "hours": 24}]


@pytest.mark.parametrize(
    ("field", "value"),
    [("today", "soon"), ("passages", "one"), ("orders", [{}]), ("action", ["gift"])],
)
def test_bad_evidence_is_named(tmp_path, field, value):
    with pytest.raises(CommandError, match=f"Line 1.*{field}"):
        check(tmp_path, json.dumps({"id": 1, "text": "Hi", "question": "", field: value}))
