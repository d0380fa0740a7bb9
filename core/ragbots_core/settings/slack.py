"""The `slack` section."""

from ragbots_core.settings.values import Secret, Section, Url


class SlackSettings(Section):
    """The Slack app."""

    bot_token: Secret | None = None
    app_token: Secret | None = None
    base_url: Url = "https://slack.com/api/"
