from tests.core.desk import LEAVE

TWO = {"handbook": {"chat": "Handbook bot"}, "triage": {"agent": "IT triage", "description": "IT problems"}}


async def test_a_follow_up_keeps_its_context_across_a_restart_until_new(desk, ragflow):
    await desk.open().say(LEAVE)
    await desk.open().say("And carry-over?")
    await desk.say("/new")
    await desk.say(LEAVE)
    first, second, third = (completion.session_id for completion in ragflow.completions)
    assert first == second != third


async def test_help_lists_what_this_person_may_do(desk):
    desk.open({"upload": {"dataset": "Handbook", "users": ["ann"]}})
    assert "/upload" in (await desk.say("/help")).text
    others = (await desk.say("/help", user="bob")).text
    assert "/sources" in others and "/upload" not in others and "/research" not in others


async def test_id_needs_no_route(desk):
    answer = await desk.open().say("/id", platform="telegram", chat="-100")
    assert answer.text == "Platform: telegram\nChat: -100\nUser: ann"


async def test_the_chosen_assistant_is_remembered(desk, ragflow):
    listing = await desk.open({"assistant": ["handbook", "triage"]}, assistants=TWO).say("/use")
    assert "1. handbook (in use)\n2. triage - IT problems" in listing.text
    await desk.say(listing.buttons[1].command)
    await desk.open().say("/new")
    await desk.say(LEAVE)
    await desk.say(LEAVE, user="bob")
    assert [completion.assistant for completion in ragflow.completions] == ["IT triage", "Handbook bot"]


async def test_forget_deletes_one_persons_records_here_and_in_ragflow(desk, ragflow, tmp_path):
    desk.open({"handoff": {"platform": "slack", "chat": "staff"}})
    await desk.say(f"{LEAVE} My-private-matter")
    await desk.say("/bad My-private-comment")
    await desk.say("/human")
    kept = await desk.say(LEAVE, user="bob")
    assert (await desk.say("/forget")).reason == "forgotten"
    assert list(ragflow.sessions) == [ragflow.completions[1].session_id]
    assert desk.store.turns.get(kept.turn_id)
    assert not any(b"My-private" in path.read_bytes() for path in tmp_path.iterdir())


async def test_forget_says_when_ragflow_keeps_a_copy(desk, ragflow):
    answer = await desk.open().say(LEAVE)
    ragflow.outage = "html"
    assert (await desk.say("/forget")).reason == "forgotten_here"
    assert desk.store.turns.get(answer.turn_id) is None
    assert (await desk.say("/forget")).reason == "forgotten_here"
    ragflow.outage = None
    assert (await desk.say("/forget")).reason == "forgotten" and not ragflow.sessions
