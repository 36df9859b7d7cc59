import json
import os
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

from benchmarks import samples, stage, timing
from benchmarks.chart import chart
from benchmarks.client import Answer, BenchmarkError
from benchmarks.comparison import OPERATIONS
from benchmarks.data.corpus import story


def test_the_data_has_the_stated_shape():
    stories = [story(number) for number in range(2000)]

    assert stories[7] == story(7)
    assert Counter(each.stage(2000) for each in stories) == {
        "closed": 1800,
        "assigned": 100,
        "unassigned": 100,
    }
    assert sum(each.team in samples.TEAMS_SEEN for each in stories) == pytest.approx(600, rel=0.1)
    assert sum(not each.question.isascii() for each in stories) > 500
    assert len({each.question for each in stories}) == 2000


def test_contenders_take_turns_and_warming_up_is_not_counted(monkeypatch):
    monkeypatch.setattr(timing, "WARM_UP", 1)
    calls = []

    def contender(name):
        return lambda: calls.append(name) or len(calls)

    times = timing.in_turns({name: contender(name) for name in "ab"}, rounds=2)

    assert "".join(calls) == "abbaab"
    assert times == {"a": [4, 5], "b": [3, 6]}


def test_a_wrong_answer_has_no_time():
    with pytest.raises(BenchmarkError, match="GET /tickets/ gave a wrong answer"):
        Answer("GET /tickets/", 1.0, "", {}).ms_if([])


def test_a_search_may_not_show_another_teams_ticket():
    hidden = next(n for n in range(100) if story(n).team not in samples.TEAMS_SEEN)
    seen = next(n for n in range(100) if story(n).team in samples.TEAMS_SEEN)

    assert samples.all_say([seen], "", 2000)
    assert not samples.all_say([seen, hidden], "", 2000)
    assert not samples.all_say([seen], "unheard-of", 2000)


def test_the_callers_own_services_are_never_used(monkeypatch):
    own = {"DATABASE_URL", "CELERY_BROKER_URL", "SIGNOFF_MODEL_API_KEY", "SIGNOFF_S3_BUCKET"}
    for name in own:
        monkeypatch.setenv(name, "real")

    assert own.isdisjoint(stage.plain_environment())


def test_p95_is_the_nearest_rank():
    assert [timing.p95(range(1, count + 1)) for count in (1, 8, 20, 100)] == [1, 8, 19, 95]


def test_the_chart_says_so_when_we_are_slower():
    figures = {"inbox": {"ms": 5, "peer_ms": 100}, "reply": {"ms": 30, "peer_ms": 20}}

    words = " ".join(ElementTree.fromstring(chart(figures, 2000)).itertext())

    assert "20.0× faster" in words
    assert "1.5× slower" in words


@pytest.mark.chaos
def test_the_comparison_runs_from_nothing(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--peer", "--json", "--tickets=2000", "--rounds=1"],
        env=os.environ | {"SIGNOFF_BENCH_HOME": str(tmp_path)},
        cwd=stage.ROOT,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert list(figures) == list(OPERATIONS)
    assert all(set(row) == {"ms", "peer_ms"} and min(row.values()) > 0 for row in figures.values())
