from tests.core.desk import LEAVE


async def test_one_current_vote_per_person(desk, ragflow):
    answer = await desk.open().say(LEAVE, chat="room")
    good, bad = (button.command for button in answer.buttons)
    await desk.say(bad, chat="room")
    await desk.say(bad, chat="room")
    await desk.open().say(good, chat="room")
    await desk.say(bad, chat="room", user="bob")
    await desk.say("/bad Out of date", chat="room", user="bob")
    assert desk.store.votes.on(answer.turn_id) == {"slack:ann": (1, ""), "slack:bob": (-1, "Out of date")}
    last = ragflow.feedback[-1]
    assert (last.message_id, last.thumbup, last.text) == (answer.remote_id, False, "Out of date")


async def test_a_vote_is_kept_where_ragflow_takes_none(desk, ragflow):
    ragflow.version = "0.22.0"
    answer = await desk.open().say(LEAVE)
    assert (await desk.say("/没用 过期了")).text == "感谢反馈。"
    assert desk.store.votes.on(answer.turn_id) == {"slack:ann": (-1, "过期了")}
    assert not any("feedback" in request.path for request in ragflow.requests)


async def test_a_forged_or_stale_button_does_nothing(desk, ragflow):
    answer = await desk.open().say(LEAVE)
    for text in ("/good", f"/bad #{'0' * 16}", f"/bad #{answer.turn_id}"):
        assert (await desk.say(text, user="eve")).reason == "vote_stale"
    assert desk.store.votes.on(answer.turn_id) == {} and not ragflow.feedback
