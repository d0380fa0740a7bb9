from datetime import date

from ragbots_core.report import Comment, Selection, Taught


def statuses(history, selection=None):
    return [gap.status for gap in history.report(selection).gaps]


def test_gaps_rank_by_people_and_not_by_repeats(history):
    for _ in range(4):
        history.miss("reset email password")
    history.miss("如何重置VPN密码？", by="ann")
    history.miss("如何重置VPN密码？", by="ann", at="2025-03-12 09:00")
    history.miss("VPN密码怎么重置", by="bo", assistant="it")
    first, second = history.report().gaps
    assert (first.question, first.variants) == ("如何重置VPN密码？", ("VPN密码怎么重置",))
    assert (first.people, first.asked, first.assistants) == (2, 3, ("handbook", "it"))
    assert (first.first_asked, first.last_asked) == (date(2025, 3, 10), date(2025, 3, 12))
    assert (second.people, second.asked) == (1, 4)


def test_only_a_current_vote_down_makes_a_gap(history):
    turn, votes = history.ask(), history.store.votes
    votes.cast(turn, "slack:bo", -1, "Out of date")
    votes.cast(turn, "slack:cy", -1)
    votes.cast(turn, "slack:di", 1, "Fine")
    (gap,) = history.report().gaps
    assert (gap.people, gap.asked, gap.not_found, gap.voted_down) == (1, 1, 0, 1)
    assert (gap.comments, gap.askers, gap.voters) == ((Comment("Out of date", None),), None, None)
    (gap,) = history.report(show_people=True).gaps
    assert (gap.comments[0].voter, gap.askers, gap.voters) == ("slack:bo", ("slack:ann",), ("slack:bo", "slack:cy"))
    votes.cast(turn, "slack:bo", 1)
    votes.cast(turn, "slack:cy", 1)
    assert history.report().gaps == []


def test_a_lesson_closes_the_gap_of_its_turn_until_it_is_undone(history):
    turn = history.miss("Where do visitors park?")
    history.miss("visitor parking", by="bo")
    history.teach("Guest garage", turn=turn, state="draft")
    assert statuses(history) == ["open"]
    lesson = history.teach("Guest garage", turn=turn)
    (gap,) = history.report().gaps
    assert (gap.status, gap.lesson) == ("closed", Taught("Guest garage", "FAQ", date(2025, 3, 11), None))
    assert history.report(show_people=True).gaps[0].lesson.teacher == "Tess"
    history.store.lessons.move(lesson, "undone")
    assert statuses(history) == ["open"]


def test_a_typed_lesson_closes_only_its_near_duplicates(history):
    history.miss("How do I reset my VPN password?")
    history.miss("How do I reset my email password?", at="2025-03-09 09:00")
    history.teach("Resetting VPN passwords")
    assert statuses(history) == ["closed", "open"]


def test_asking_in_vain_again_reopens_a_gap(history):
    old = history.miss("visitor parking")
    history.teach("visitor parking")
    history.store.votes.cast(old, "slack:ann", -1)
    history.ask("visitor parking", "failed", at="2025-03-12 09:00")
    later = history.ask("Where do visitors park?", at="2025-03-12 10:00")
    earlier_period = Selection(until=date(2025, 3, 10))
    assert statuses(history) == statuses(history, earlier_period) == ["closed"]

    history.store.votes.cast(later, "slack:ann", -1)
    assert statuses(history) == statuses(history, earlier_period) == ["reopened"]
    assert history.report(earlier_period).gaps[0].asked == 1

    history.teach("Parking for visitors", at="2025-03-13 09:00")
    assert statuses(history) == statuses(history, earlier_period) == ["closed"]


def test_a_forgotten_person_leaves_the_report(history):
    history.miss("Is my diagnosis covered?")
    history.store.forget("slack:ann")
    assert history.report().gaps == []
