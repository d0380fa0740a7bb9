"""`ragbots run`."""

import asyncio
import logging
import signal
from pathlib import Path

import click

from ragbots.cli.config import config_option, read_settings
from ragbots.service import Service
from ragbots_core.settings import Settings


@click.command("run")
@config_option
def command(config: Path | None) -> None:
    """Serve every platform in the settings until SIGTERM or Ctrl-C."""
    settings = read_settings(config, ignore=["mcp"])
    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("ragbots").setLevel(logging.INFO)
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    service = Service(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, service.stop)
    await service.run()
