"""The `telegram` section."""

from ragbots_core.settings.values import Secret, Section, Url


class TelegramSettings(Section):
    """The Telegram bot."""

    token: Secret
    base_url: Url = "https://api.telegram.org/bot"
