"""Assistants that answer from passages: retrieval, MCP and a folder, with and without a model."""

import pytest

from ragbots_core import Outcome
from ragbots_core.backends import Query, folder
from tests.core.backends.managing import LEAVE, hear, hear_once, managed, pages
from tests.fakes.llm import FakeLlm, Reply
from tests.fakes.ragflow import FakeRagflow
from tests.fakes.ragflow_mcp import FakeRagflowMcp

HANDBOOK = {"datasets": ["Handbook"]}


@pytest.mark.parametrize("version", ["0.18.0", "0.27.0"])
async def test_a_dataset_is_found_among_130(ragflow, version):
    ragflow.version = version
    for number in range(129):
        ragflow.add_dataset(f"Dataset {number}")
    answer = (await hear_once(ragflow, HANDBOOK)).answer
    assert (answer.text, pages(answer)) == ("> Staff get 25 days of annual leave per year. [1]", [("handbook.pdf", 12)])


async def test_retrieval_options_are_sent_and_a_graph_hit_is_labelled(ragflow):
    ragflow.graph_hit = "Leave is approved by the team lead."
    options = {"top_k": 2, "threshold": 0, "rerank": "bge", "use_kg": True}
    answer = (await hear_once(ragflow, HANDBOOK | options)).answer
    sent = {"page_size": 2, "similarity_threshold": 0, "rerank_id": "bge", "use_kg": True}
    assert ragflow.requests[-1].json == {"question": LEAVE, "dataset_ids": [ragflow.dataset.id], **sent}
    assert [source.passages[0].graph for source in answer.sources] == [True, False]
    assert "graph" in answer.text.lower() and "graph" in answer.footer.lower()


def mcp_cases():
    for version in ("0.18.0", "0.19.1", "0.20.0", "0.20.4", "0.22.0", "0.24.0", "0.27.0"):
        for mode in ("self-host", "host"):
            yield version, mode, "/sse"
            if version >= ("0.24.0" if mode == "host" else "0.20.0"):
                yield version, mode, "/mcp"
    yield from [("0.18.0", "host", ""), ("0.22.0", "host", ""), ("0.27.0", "self-host", "")]


@pytest.mark.parametrize(("version", "mode", "path"), list(mcp_cases()))
async def test_mcp_searches_only_the_configured_datasets(version, mode, path):
    ragflow = FakeRagflow(version)
    ragflow.add_chunk("Annual leave days are paid out.", "payroll.pdf", dataset=ragflow.add_dataset("Payroll"))
    with FakeRagflowMcp(ragflow, mode=mode) as server:
        key = {"api_key": ragflow.api_key} if mode == "host" else {}
        answer = (await hear_once(None, {"mcp": server.url + path, "datasets": [ragflow.dataset.id], **key})).answer
    assert pages(answer) == [("handbook.pdf", 12)], answer.detail
    assert [call.arguments["dataset_ids"] for call in server.calls] == [[ragflow.dataset.id]]


@pytest.mark.parametrize("version", ["0.18.0", "0.27.0"])
async def test_mcp_without_datasets_names_those_on_offer(version):
    ragflow = FakeRagflow(version)
    with FakeRagflowMcp(ragflow) as server:
        assert (await hear_once(None, {"mcp": server.sse_url})).answer.outcome is Outcome.ANSWERED
    assert server.calls[0].arguments["dataset_ids"] == [ragflow.dataset.id]


async def test_mcp_is_not_called_when_a_name_cannot_be_resolved(ragflow):
    with FakeRagflowMcp(ragflow) as server:
        assistant = {"mcp": server.mcp_url, **HANDBOOK}
        assert "knows no dataset names" in (await hear_once(None, assistant)).answer.detail
        assert 'no dataset "HR"' in (await hear_once(ragflow, assistant | {"datasets": ["HR"]})).answer.detail
        ragflow.outage = "html"
        assert (await hear_once(ragflow, assistant)).answer.outcome is Outcome.FAILED
        assert not server.calls
        ragflow.outage = None
        assert pages((await hear_once(ragflow, assistant)).answer) == [("handbook.pdf", 12)]


@pytest.mark.parametrize("path", ["/sse", "/mcp"])
@pytest.mark.parametrize(
    ("state", "key", "cause"),
    [
        ({"mode": "host"}, None, "host mode"),
        ({"mode": "host"}, "a-wrong-key", "API key"),
        ({"outage": "502"}, None, "No MCP server answered"),
        ({"outage": "html"}, None, "No MCP server answered"),
        ({"outage": "silent"}, None, "silent"),
        ({"tool_text": "Hello"}, None, "not RAGFlow's"),
    ],
)
async def test_mcp_failures_are_named(path, state, key, cause):
    ragflow = FakeRagflow()
    with FakeRagflowMcp(ragflow) as server:
        vars(server).update(state)
        assistant = {"mcp": server.url + path, "datasets": [ragflow.dataset.id], "api_key": key}
        answer = (await hear_once(None, assistant, silence_seconds=0.2 if cause == "silent" else 20)).answer
    assert answer.outcome is Outcome.FAILED and cause in answer.detail


@pytest.fixture
def llm():
    with FakeLlm() as server:
        yield server


def written(llm):
    return HANDBOOK | {"llm": {"url": llm.url, "model": "m", "api_key": "sk-fake-llm-key-0123456789"}}


@pytest.mark.parametrize("transport", ["requests", "httpx"])
async def test_a_model_writes_a_cited_answer_and_understands_follow_ups(ragflow, llm, transport):
    llm.script(
        Reply(pieces=["<thi", "nk>musing</think>", "N", "early a month [I", "D:0]."], reasoning="musing"),
        "<think>musing</think>How are expense claims paid?",
        "Monthly [ID:0].",
    )
    async with managed(ragflow, written(llm), transport=transport) as manager:
        first, second = await hear(manager), await hear(manager, "And those?")
    assert (first.answer.text, set(first.drafts)) == ("Nearly a month [1].", {"Nearly a month", "Nearly a month."})
    assert ragflow.requests[-1].json["question"] == "How are expense claims paid?"
    assert pages(second.answer) == [("handbook.pdf", 31)]
    system, *said = [message["content"] for message in llm.requests[-1].json["messages"]]
    assert "need a receipt" in system and said == [LEAVE, first.answer.text, "And those?"]


async def test_a_model_with_nothing_to_go_on_finds_nothing(ragflow, llm):
    llm.script(Reply(pieces=["NO", "_ANS", "WER", " sorry"]))
    for question in (LEAVE, "Zebra?"):
        heard = await hear_once(ragflow, written(llm), question)
        assert (heard.answer.outcome, heard.drafts) == (Outcome.NOT_FOUND, [])
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=401), "llm.api_key"),
        (Reply(status=429), "HTTP 429"),
        (Reply(fault="cut"), "cut short"),
        (Reply(fault="error"), "model failed"),
        (Reply("<think>Only musing"), "empty"),
    ],
)
async def test_a_models_failure_is_not_an_answer(ragflow, llm, reply, cause):
    llm.script(reply)
    answer = (await hear_once(ragflow, written(llm))).answer
    assert answer.outcome is Outcome.FAILED and cause in answer.detail


@pytest.fixture
def documents(tmp_path):
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr" / "leave.md").write_text(
        "# Annual leave\n\nStaff get 25 days a year.\n\n# Expenses\n\nClaims need a receipt.\n\n"
        "```sh\n# not a heading\nclaim --submit\n```\n"
    )
    (tmp_path / "vpn.txt").write_text("Resetting the VPN password takes a minute in the portal.", "utf-16")
    (tmp_path / "制度.md").write_text(
        "# 年假\n\n员工每年享有25天带薪年假。\n\n# 报销\n\n差旅报销须在30天内提交。", "gb18030"
    )
    (tmp_path / ".private.md").write_text("The salary of the director.")
    return tmp_path


@pytest.mark.parametrize(
    ("question", "document", "quoted"),
    [
        (LEAVE, "hr/leave.md", "25 days"),
        ("How do I submit an expense claim?", "hr/leave.md", "claim --submit"),
        ('reset "vpn" AND password*', "vpn.txt", "portal"),
        ("请问年假有几天？", "制度.md", "25天"),
        ("差旅费怎么报销", "制度.md", "30天"),
    ],
)
async def test_a_folder_is_searched(documents, question, document, quoted):
    answer = (await hear_once(None, {"folder": str(documents)}, question)).answer
    assert pages(answer) == [(document, None)] and quoted in answer.text


@pytest.mark.parametrize(
    "question",
    ["What is the capital of France?", "Who won the cup this year?", "今天天气怎么样", "salary", "?"],
)
async def test_an_unrelated_question_is_not_found(documents, question):
    assert (await hear_once(None, {"folder": str(documents)}, question)).answer.outcome is Outcome.NOT_FOUND


async def test_a_changed_folder_is_read_again(documents, monkeypatch):
    monkeypatch.setattr(folder, "_RESCAN_SECONDS", 0)
    async with managed(None, {"folder": str(documents)}) as manager:
        backend = manager.assistants.get().backend
        assert not await backend.search(Query("parking"))
        (documents / "parking.txt").write_text("Parking is free.")
        assert [passage.text for passage in await backend.search(Query("parking"))] == ["Parking is free."]


async def test_an_empty_folder_is_a_settings_error(tmp_path):
    assert "Check `folder`" in (await hear_once(None, {"folder": str(tmp_path)})).answer.detail
