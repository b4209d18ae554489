"""How `--help` lists commands."""

from collections import defaultdict
from typing import Any

from typer.core import TyperGroup


class CommandsByTask(TyperGroup):
    """Lists commands under their tasks, each with its whole first sentence. Typer does so only with Rich."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        rows_of: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for name, command in self.commands.items():
            task = getattr(command, "rich_help_panel", None)
            sentence = command.get_short_help_str(limit=1000)
            rows_of[task if isinstance(task, str) else "Commands"].append((name.ljust(width), sentence))
        for task, rows in rows_of.items():
            with formatter.section(task):
                formatter.write_dl(rows)
