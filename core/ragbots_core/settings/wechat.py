"""The `wechat` section."""

from ragbots_core.settings.values import Section


class WechatSettings(Section):
    """The ChatGPT-on-WeChat plugin."""

    prefix: str = ""
