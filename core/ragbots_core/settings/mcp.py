"""The `mcp` section."""

from ragbots_core.settings.values import Name, Secret, Section


class McpSettings(Section):
    """`ragbots mcp`. `clients` maps a name, which routes list under `users`, to that client's token."""

    clients: dict[Name, Secret] = {}
