import asyncio
import json

import pytest
import responses

from ragbots_core import Outcome
from ragbots_core.questions import Attachment
from tests.core.desk import LEAVE, UNKNOWN

HANDOFF = {"platform": "telegram", "chat": "staff"}
ROUTE = {"handoff": HANDOFF, "teach": {"dataset": "Handbook", "users": ["sam"]}}
STAFF = {"platform": "telegram", "chat": "staff", "user": "sam"}
ANSWER = "Zebra banjos are kept in room 4."


async def handed_off(desk, route=ROUTE):
    missed = await desk.open(route).say(UNKNOWN)
    told = await desk.say(missed.buttons[-1].command)
    return told, desk.courier.posts[0]


async def test_staff_get_the_context_and_replies_go_both_ways_across_a_restart(desk, ragflow):
    await desk.open(ROUTE).say(LEAVE)
    told, post = await handed_off(desk)
    assert "your name and the recent questions" in told.text
    assert post.address.chat == "staff" and UNKNOWN in post.text and "25 days" in post.text

    assert (await desk.open().say("It is urgent")).outcome is Outcome.SILENT
    relayed = desk.courier.posts[-1]
    assert (relayed.text, relayed.address.reply_to) == ("Ann: It is urgent", post.id)
    reply = desk.question("On it", replies_to=relayed.id, addressed=False, **STAFF)
    assert await desk.responder.wants(reply)
    await desk.responder.answer(reply)
    to_asker = desk.courier.posts[-2]
    assert (to_asker.platform, to_asker.address.chat, to_asker.text) == ("slack", "dm-ann", "Sam (staff): On it")
    assert len(ragflow.completions) == 2

    await desk.say("/close", replies_to=post.id, **STAFF)
    assert "has ended" in desk.courier.posts[-1].text
    assert (await desk.say(LEAVE)).outcome is Outcome.ANSWERED
    assert (await desk.say("Too late", replies_to=post.id, **STAFF)).reason == "handoff_not_open"


async def test_an_ended_conversation_is_not_shared(desk):
    await desk.open(ROUTE).say("My sick leave?")
    await desk.say("/new")
    await desk.say("/human")
    assert "sick" not in desk.courier.posts[0].text
    assert (await desk.say("/new")).reason == "handoff_already"


async def test_staff_know_of_a_group_and_can_talk_among_themselves(desk):
    told = await desk.open(ROUTE).say("/human Help", chat="room", shared=True)
    [post] = desk.courier.posts
    assert "mention me" in told.text and "in a group" in post.text
    assert (await desk.say("Me too", user="bob", chat="room", shared=True)).reason == "handoff_passed"
    reply = desk.question("On it", replies_to=post.id, attachment=Attachment("a.png", 1, "f"), **STAFF)
    assert (await desk.responder.answer(reply)).reason == "handoff_no_file"
    assert not await desk.responder.wants(desk.question("No", replies_to=reply.message_id, addressed=False, **STAFF))


async def test_forget_tells_staff_that_the_hand_off_is_over(desk):
    _, post = await handed_off(desk)
    await desk.say("/forget")
    assert (desk.courier.posts[-1].text, desk.courier.posts[-1].address.reply_to) == (
        "This hand-off is closed.",
        post.id,
    )


async def test_the_teach_button_means_its_own_reply_and_typed_text_is_the_whole_answer(desk):
    _, post = await handed_off(desk)
    for text in (ANSWER, "You are welcome!"):
        await desk.say(text, replies_to=post.id, **STAFF)
    assert ANSWER in (await desk.say(desk.courier.posts[2].buttons[0].command, **STAFF)).text
    typed = await desk.say("/teach Do this:\nOpen it", replies_to=post.id, **STAFF)
    assert f"Q: {UNKNOWN}\nA: Do this:\nOpen it" in typed.text


async def test_a_repeated_confirm_or_undo_touches_one_entry(desk):
    desk.open(ROUTE)
    for text in ("/teach Kept | a", "/confirm", "/teach Wrong | b", "/teach Right | c", "/confirm", "/confirm"):
        await desk.say(text, user="sam")
    assert [lesson.question for lesson in desk.store.lessons.added()] == ["Kept", "Right"]
    for text in ("/undo", "/undo"):
        await desk.say(text, user="sam")
    assert [lesson.question for lesson in desk.store.lessons.added()] == ["Kept"]


async def test_an_entry_that_fails_to_parse_is_not_called_added(desk, ragflow):
    ragflow.parse_failures["FAQ Why.txt"] = "No embedding model"
    before = set(ragflow.documents)
    await desk.open(ROUTE).say("/teach Why? | Because.", user="sam")
    assert "No embedding model" in (await desk.say("/confirm", user="sam")).text
    assert desk.store.lessons.added() == [] and set(ragflow.documents) == before


@pytest.mark.parametrize("text", ["转人工", "我要转人工！", "/转人工"])
async def test_asking_for_a_person_in_chinese(desk, text):
    assert "已转给人工" in (await desk.open(ROUTE).say(text)).text
    assert (await desk.say(text)).reason == "handoff_already"
    assert len(desk.courier.posts) == 1


async def test_a_hand_off_times_out_and_both_sides_are_told_once(desk):
    await handed_off(desk, {"handoff": {**HANDOFF, "timeout_minutes": 0.0001}})
    await asyncio.sleep(0.02)
    await desk.open().responder.tend()
    await desk.responder.tend()
    assert [post.address.chat for post in desk.courier.posts[1:]] == ["dm-ann", "staff"]
    assert (await desk.say(LEAVE)).outcome is Outcome.ANSWERED


async def test_only_the_staff_chat_can_reply_close_or_teach(desk):
    _, post = await handed_off(desk)
    elsewhere = {**STAFF, "chat": "lobby"}
    close = post.buttons[0].command
    assert (await desk.say("Hello", replies_to=post.id, **elsewhere)).reason == "no_route"
    assert (await desk.say(close, **elsewhere)).reason == "handoff_not_open"
    assert (await desk.say(close.replace("close", "teach"), **elsewhere)).reason == "teach_stale"
    assert len(desk.courier.posts) == 1


async def test_an_unreachable_staff_chat_leaves_the_bot_answering(desk):
    desk.open(ROUTE).courier.down = True
    assert (await desk.say("/human")).outcome is Outcome.FAILED
    assert (await desk.say(LEAVE)).outcome is Outcome.ANSWERED


async def test_nothing_is_taught_without_the_teachers_confirmation_and_it_can_be_undone(desk, ragflow):
    _, post = await handed_off(desk)
    await desk.say(ANSWER, replies_to=post.id, **STAFF)
    teach, before = desk.courier.posts[-1].buttons[0].command, set(ragflow.documents)
    assert (await desk.say(teach, **{**STAFF, "user": "eve"})).reason == "not_allowed"
    preview = await desk.say(teach, **STAFF)
    assert f"Q: {UNKNOWN}\nA: {ANSWER}" in preview.text
    confirm = preview.buttons[0].command
    assert (await desk.say(confirm, **{**STAFF, "user": "eve"})).reason == "not_allowed"
    assert set(ragflow.documents) == before

    added = await desk.open().say(confirm, **STAFF)
    await desk.say(confirm, **STAFF)
    [lesson] = desk.store.lessons.added()
    assert (lesson.person, lesson.teacher) == ("telegram:sam", "Sam")
    assert set(ragflow.documents) - before == {lesson.document_id}

    await desk.say(added.buttons[0].command, **STAFF)
    assert (await desk.say(confirm, **STAFF)).reason == "teach_stale"
    assert set(ragflow.documents) == before and desk.store.lessons.added() == []


async def test_a_typed_entry_and_forgetting_its_teacher(desk):
    desk.open(ROUTE)
    assert (await desk.say("/teach only a question", user="sam")).reason == "usage"
    await desk.say("/teach 班车几点？｜八点。", user="sam")
    assert (await desk.say("/confirm", user="sam")).reason == "teach_added"
    await desk.say("/forget", user="sam")
    [lesson] = desk.store.lessons.added()
    assert (lesson.question, lesson.answer, lesson.person, lesson.teacher) == ("班车几点？", "八点。", "", "")


@pytest.mark.parametrize(
    ("url", "reply"),
    [
        ("http://127.0.0.1:9/cgi-bin/webhook/send?key=abcdef", '{"errcode": 0}'),
        ("http://127.0.0.1:9/services/T1/B1/abcdef", "ok"),
    ],
)
async def test_wechat_notifies_a_webhook_and_gives_the_contact(desk, url, reply):
    desk.open(routes=[{"platform": "wechat", "handoff": {"webhook": url, "contact": "8888"}}])
    with responses.RequestsMock() as mock:
        mock.post(url, body=reply)
        answer = await desk.say("/human <@all> <!everyone> " + "急" * 900, platform="wechat")
        bodies = [json.loads(call.request.body) for call in mock.calls]
    texts = [body["text"]["content"] if "msgtype" in body else body["text"] for body in bodies]
    assert "已通知人工" in answer.text and "8888" in answer.text
    assert "".join(texts).count("急") == 900 and "<@" not in texts[0] and "<!" not in texts[0]
    assert all(len(text.encode()) <= 2048 for text in texts) or "services" in url


async def test_a_refusing_webhook_is_admitted_and_stays_secret(desk, caplog):
    url = "http://127.0.0.1:9/cgi-bin/webhook/send?key=abcdef"
    desk.open(routes=[{"platform": "wechat", "handoff": {"webhook": url, "contact": "8888"}}])
    with responses.RequestsMock() as mock:
        mock.post(url, body='{"errcode": 93000}')
        answer = await desk.say("/human", platform="wechat")
    assert "could not be passed on" in answer.text and "8888" in answer.text
    assert "abcdef" not in caplog.text + answer.text
