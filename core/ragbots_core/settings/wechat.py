"""The `wechat` section."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, StringConstraints

from ragbots_core.settings.values import Count, Section


def _occasions(value: Any) -> Any:
    """`true` means both occasions, `false` neither, and one may stand without a list."""
    if isinstance(value, bool | str):
        return {"true": ("not_found", "no_route"), "false": ()}.get(str(value).lower(), (value,))
    return value


class WechatSettings(Section):
    """The ChatGPT-on-WeChat plugin."""

    prefix: Annotated[str, StringConstraints(strip_whitespace=True)] = ""
    fall_through: Annotated[tuple[Literal["not_found", "no_route"], ...], BeforeValidator(_occasions)] = ()
    messages_per_answer: Count | None = None
