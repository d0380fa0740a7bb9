"""The `ragbots` command. Each subcommand is the `command` of a module here, imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from ragbots_core.errors import RagbotsError, SettingsError

COMMANDS = {
    "ask": "Ask one question and print the answer with its sources.",
    "chat": "Hold a conversation in the terminal.",
    "run": "Serve Slack and Telegram.",
    "init": "Write the settings, step by step.",
    "doctor": "Check the settings and everything that they name.",
    "wechat": "Install the ChatGPT-on-WeChat plugin.",
    "slack": "Print the Slack app manifest.",
    "upload": "Add files and folders to a dataset.",
    "report": "Report on use, votes and knowledge gaps.",
    "mcp": "Serve the assistants to MCP clients.",
    "storage": "Copy a SQLite store into PostgreSQL.",
}
CONFIG_HELP = "The settings file. [default: config.json or config.yaml in this folder]"


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RagbotsError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, SettingsError) else 1)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--config", metavar="FILE", help=CONFIG_HELP)
@click.version_option(package_name="ragbots")
def main(config: str | None) -> None:
    """Cited answers from a RAGFlow knowledge base, in WeChat, Slack, Telegram and this terminal."""
