import time
from contextlib import closing
from datetime import date, timedelta

import pytest

from ragbots_core.report import Latency, Selection, build_report, reading
from ragbots_core.store import Store
from tests.core.report.history import History


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_only_complete_turns_make_the_share_and_the_latency(history):
    for outcome in ("answered", "answered", "answered", "not_found"):
        history.ask(outcome=outcome)
    for outcome in ("failed", "failed", "stopped", "needs_input"):
        history.store.votes.cast(history.ask(outcome, outcome, by="bo", seconds=90), "slack:bo", -1)
    report = history.report()
    totals = report.totals
    assert (totals.questions, totals.people, totals.share_answered) == (8, 2, 0.75)
    assert (totals.outages, totals.stopped, totals.needs_input) == (2, 1, 1)
    assert totals.total_seconds == Latency(2, 2, 2, 2)
    assert [gap.asked for gap in report.gaps] == [1]


def test_percentiles_skip_turns_without_first_text(history):
    for number in range(1, 21):
        history.ask(seconds=number + 0.25, first_text=0.5 if number == 1 else None)
    totals = history.report().totals
    assert totals.total_seconds == Latency(10.25, 18.25, 19.25, 20.25)
    assert totals.first_text_seconds == Latency(0.5, 0.5, 0.5, 0.5)


def test_breakdowns_and_filters(history):
    history.store.votes.cast(history.ask(cites=["a.pdf", "手册.pdf"]), "slack:ann", 1)
    history.ask(cites=["手册.pdf", "手册.pdf"], assistant="it", at="2025-03-12 09:00")
    history.store.votes.cast(history.miss("Parking?", platform="wechat"), "wechat:ann", -1)

    report = history.report()
    assert list(report.documents.items()) == [("手册.pdf", 2), ("a.pdf", 1)]
    assert {name: (each.questions, each.votes_up, each.votes_down) for name, each in report.platforms.items()} == {
        "slack": (2, 1, 0),
        "wechat": (1, 0, 1),
    }
    assert {name: each.share_answered for name, each in report.assistants.items()} == {"handbook": 0.5, "it": 1}
    assert [(day.day, each.questions) for day, each in report.periods.items()] == [(10, 2), (11, 0), (12, 1)]

    narrow = history.report(Selection(platforms=("slack", "telegram"), assistants=("handbook",)))
    assert (narrow.totals.questions, narrow.totals.votes_down, narrow.gaps) == (1, 0, [])
    nothing = history.report(Selection(platforms=("slak' OR 1=1 --",)))
    assert nothing.totals.share_answered is None
    assert "Platforms: slack, wechat. Assistants: handbook, it." in nothing.notes[0]


def test_days_are_local_even_when_the_clocks_change(history, berlin):
    for at in ("2025-03-29 23:59:59", "2025-03-30 00:00", "2025-03-30 23:59:59", "2025-03-31 00:00"):
        history.ask(at=at)
    assert history.report(Selection(date(2025, 3, 30), date(2025, 3, 30))).totals.questions == 2
    weeks, months = (history.report(interval=interval).periods for interval in ("week", "month"))
    assert {day.day: each.questions for day, each in weeks.items()} == {29: 3, 31: 1}
    assert [each.questions for each in months.values()] == [4]


def test_pages_lose_and_repeat_nothing_when_times_tie(history, monkeypatch):
    monkeypatch.setattr(reading, "PAGE_TURNS", 2)
    for minute in (0, 0, 0, 0, 1, 2, 3, 3, 3, 3, 4, 5, 6):
        history.store.votes.cast(history.miss("Parking?", at=f"2025-03-10 00:0{minute}"), "slack:bo", -1)
    history.store.database.execute("DROP TABLE answers")
    report = history.report()
    assert (report.totals.questions, report.totals.votes_down, report.gaps[0].asked) == (13, 13, 13)


def test_stores_are_read_as_one(history):
    with closing(Store.open(":memory:")) as plugin:
        History(plugin).miss("visitor parking", platform="wechat", at="2024-01-01 09:00")
        history.miss("Where do visitors park?")
        history.teach("Parking for visitors")
        report = build_report([history.store.database, plugin.database], Selection())
    assert (report.interval, len(report.periods)) == ("month", 15)
    assert [(gap.people, gap.platforms, gap.status) for gap in report.gaps] == [(2, ("slack", "wechat"), "closed")]


def test_a_period_longer_than_retention_is_pointed_out(history):
    assert history.report().notes == ("No questions are stored yet.",)
    since = date.today() - timedelta(days=60)
    history.ask(at=f"{since} 09:00")
    assert "Retention is 30 days" in history.report(Selection(since), retention_days=30).notes[0]
    assert history.report(Selection(since), retention_days=90).notes == ()
    assert f"oldest stored question is from {since}" in history.report(Selection(date.min, date.max)).notes[0]
