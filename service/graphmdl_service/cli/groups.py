"""Options that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., Any]


def with_options(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command the options of other functions.

    With `with_options(view=view_options)`, the command line shows the parameters of `view_options` in place
    of the command's parameter `view`, which gets what that function returns. Groups may be nested.
    """
    options_of = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> Any:
            made = {
                name: group(**{option: given.pop(option) for option in options_of[name]})
                for name, group in groups.items()
            }
            return command(**given, **made)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        shared = [option for options in options_of.values() for option in options.values()]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own + shared]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        vars(run)["__signature__"] = inspect.Signature(parameters)
        return run

    return decorate
