"""When a schedule is due. Moments are in UTC: Python compares those of one zone by the wall clock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from graphmdl.errors import InputError
from graphmdl.spelling import option

_SECONDS_IN = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_LONGEST_DAYS = 3660
_AMOUNT = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?) ?([wdhms]) ?")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Timing:
    """Either a cron expression in a time zone, or an interval in seconds."""

    cron: str | None = None
    timezone: str | None = None
    every: int | None = None

    @classmethod
    def of(
        cls,
        cron: str | None = None,
        timezone: str | None = None,
        every: str | float | timedelta | None = None,
    ) -> "Timing":
        """From what a user gives."""
        if (cron is None) == (every is None):
            raise InputError(
                f'give either {option("cron")}, such as "0 3 * * *", or {option("every")}, such as 1h'
            )
        if every is None:
            return cls(_checked_cron(str(cron)), "UTC" if timezone is None else _zone_name(timezone))
        if timezone is not None:
            raise InputError(
                f"{option('timezone')} goes with {option('cron')}: an interval is the same in every zone"
            )
        return cls(every=_seconds(every))

    def after(self, now: datetime, last: datetime | None = None) -> datetime:
        """The first time after `now`. An interval keeps in step with `last`, the time that was due."""
        now = now.astimezone(UTC)
        if self.every:
            step = timedelta(seconds=self.every)
            return now + step - (now - (last or now)) % step
        for moment in _cron_times(str(self.cron), now.astimezone(ZoneInfo(str(self.timezone)))):
            if moment > now:
                return moment
        raise InputError(f"the cron expression {self.cron!r} is never due")

    def __str__(self) -> str:
        if not self.every:
            return f"{self.cron} ({self.timezone})"
        text, left = "every ", self.every
        for unit in "dhms":
            count, left = divmod(left, _SECONDS_IN[unit])
            text += f"{count}{unit}" if count else ""
        return text


def _cron_times(cron: str, start: datetime) -> Iterator[datetime]:
    """An expression for every hour follows elapsed time. Any other names times on the wall clock.

    Left to itself, cronsim goes by where the stars are, and so drops and doubles `0 */2 * * *`.
    """
    walls = CronSim(cron, start.replace(tzinfo=None))
    if len(walls.hours) == 24:
        yield from (moment.astimezone(UTC) for moment in CronSim(" ".join(walls.parts), start))
        return
    for wall in walls:
        moment = wall.replace(tzinfo=start.tzinfo, fold=0)
        while moment.astimezone(UTC).astimezone(start.tzinfo) != moment:  # The clock skips it.
            moment = moment.replace(second=0) + timedelta(minutes=1)
        yield moment.astimezone(UTC)


def _checked_cron(given: str) -> str:
    cron = " ".join(given.split())
    cron = _NICKNAMES.get(cron.lower(), cron)
    try:
        CronSim(cron, datetime.now(UTC))
    except (CronSimError, ValueError) as error:
        raise InputError(
            f"{given!r} is no cron expression ({str(error).lower()}): "
            'expected minute, hour, day, month and weekday, such as "0 3 * * *"'
        ) from None
    return cron


def _zone_name(given: str) -> str:
    # "localtime" would mean another zone on each machine.
    names = {name.lower(): name for name in available_timezones() - {"localtime"}}
    if name := names.get(given.strip().lower()):
        return name
    raise InputError(f"there is no time zone {given!r}: expected a name such as Europe/Berlin or UTC")


def _seconds(every: str | float | timedelta) -> int:
    if isinstance(every, str):
        text = every.strip() + "s" * every.strip().isdecimal()
        amounts = [] if _AMOUNT.sub("", text) else _AMOUNT.findall(text)
        seconds = round(sum(float(count) * _SECONDS_IN[unit] for count, unit in amounts), 6)
    else:
        seconds = every.total_seconds() if isinstance(every, timedelta) else every
    if not 1 <= seconds <= _LONGEST_DAYS * _SECONDS_IN["d"] or seconds % 1:
        raise InputError(
            f"an interval is whole seconds from 1s to {_LONGEST_DAYS}d, such as 30s, 15m, 1h30m or 1d, "
            f"not {str(every)!r}"
        )
    return int(seconds)
