"""Who may ask what. Routes are the allow list."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from ragbots_core.settings.values import Duration, Name, Names, SecretUrl, Section


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Grant(Section):
    """The people who may add to a dataset."""

    dataset: Name
    users: Names


class HandoffSettings(Section):
    """Where `/human` goes: a staff chat with replies relayed, or a webhook and a contact."""

    platform: Annotated[Literal["slack", "telegram"] | None, BeforeValidator(_lower)] = None
    chat: Name | None = None
    webhook: SecretUrl | None = None
    contact: str = ""
    timeout_minutes: Duration = 240

    @model_validator(mode="after")
    def _leads_somewhere(self) -> "HandoffSettings":
        if bool(self.platform) != bool(self.chat):
            raise ValueError("needs both platform and chat to name a staff chat.")
        if not (self.chat or self.webhook or self.contact):
            raise ValueError("needs a staff chat (platform and chat), a webhook or a contact.")
        return self


class Route(Section):
    """An audience, the assistants that it may ask (the first is the default), and what else it may do."""

    platform: Annotated[Literal["wechat", "slack", "telegram", "mcp", "terminal"], BeforeValidator(_lower)]
    chats: Names = ()
    users: Names = ()
    assistant: Names = ()
    stream: bool = True
    listen: bool = False
    research: bool = False
    figures: int = Field(default=3, ge=0, le=10)
    files: bool = False
    upload: Grant | None = None
    teach: Grant | None = None
    handoff: HandoffSettings | None = None

    @model_validator(mode="after")
    def _options_fit(self) -> "Route":
        if self.listen and not self.chats:
            raise ValueError("listen needs chats: name the help channels.")
        if self.handoff and self.handoff.chat and self.platform not in ("slack", "telegram"):
            raise ValueError(
                f"staff replies cannot be relayed to {self.platform}. Give handoff a webhook or a contact."
            )
        return self
