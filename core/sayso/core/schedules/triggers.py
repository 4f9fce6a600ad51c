"""What starts a schedule's runs: set times, or files that arrive.

Times are those of the wall clock, with no zone. So 07:00 stays 07:00 in summer and on a journey, a time
that the clocks skip is made up at once, and one that comes twice counts once.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath
from typing import Literal

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator

from sayso.core.base.language import tr
from sayso.core.base.values import Value
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.stat_cache import Stamp, stamp_of

_UNFINISHED = (".crdownload", ".part", ".partial", ".download", ".tmp")


class Times(Value):
    kind: Literal["times"] = "times"
    cron: str

    @field_validator("cron")
    @classmethod
    def _validate(cls, cron: str) -> str:
        with suppress(CronSimError, StopIteration):
            if len(cron.split()) == 5 and next(CronSim(cron, datetime.now())):
                return " ".join(cron.split())
        raise ValueError(tr("write a minute, an hour, a day, a month and a weekday, such as “0 7 * * 1-5”"))

    def last(self, now: datetime) -> datetime:
        """The latest of the times that is not after `now`."""
        return next(CronSim(self.cron, now.replace(microsecond=0) + timedelta(seconds=1), reverse=True))

    def after(self, now: datetime) -> datetime:
        return next(CronSim(self.cron, now))

    @property
    def text(self) -> str:
        minute, hour, *days = self.cron.split()
        if minute.isdecimal() and [hour, *days] == ["*"] * 4:
            return tr("Every hour")
        if minute.isdecimal() and hour.isdecimal():
            time = f"{int(hour):02}:{int(minute):02}"
            match days:
                case ["*", "*", "*"]:
                    return tr("Daily {time}").format(time=time)
                case ["*", "*", "1-5"]:
                    return tr("Weekdays {time}").format(time=time)
                case ["*", "*", weekday] if weekday.isdecimal():
                    return f"{weekday_names()[int(weekday) - 1]} {time}"
                case [day, "*", "*"] if day.isdecimal():
                    return tr("Day {n}, {time}").format(n=day, time=time)
                case ["L", "*", "*"]:
                    return tr("Month’s end {time}").format(time=time)
        return self.cron


class Arrivals(Value):
    kind: Literal["arrivals"] = "arrivals"
    parameter: str = ""
    """The playbook's parameter that is given the file. A plain request gets it as an attachment."""
    pattern: str
    settle: float = Field(30, ge=0, le=86_400)
    """The seconds for which a file must not have changed."""

    @field_validator("pattern")
    @classmethod
    def _validate(cls, pattern: str) -> str:
        path = PureWindowsPath(pattern.strip())
        if path.anchor or ".." in path.parts or not path.parts or "**" in pattern:
            raise ValueError(tr("write a pattern inside the folder, without **, such as in/*.csv"))
        return path.as_posix()

    @property
    def text(self) -> str:
        return tr("On a new file")

    def files(self, root: Path) -> dict[str, Stamp]:
        """The regular files that match in any letter case, without half-finished ones. Blocks."""
        found = _matching(root, "", self.pattern.casefold().split("/"))
        return {
            path: stamp
            for path, stamp in found
            if stamp.is_file and stamp.size and not (path.lower().endswith(_UNFINISHED) or is_secret(path))
        }

    def has_settled(self, stamp: Stamp, now: float) -> bool:
        """A copy keeps its old time, so the time of its arrival counts. On Windows that is its creation."""
        changed = max(stamp.ctime_ns, stamp.mtime_ns) if sys.platform == "win32" else stamp.ctime_ns
        return not self.settle or abs(now - changed / 1e9) >= self.settle


def weekday_names() -> list[str]:
    return [
        tr("Mondays"), tr("Tuesdays"), tr("Wednesdays"), tr("Thursdays"), tr("Fridays"), tr("Saturdays"),
        tr("Sundays"),
    ]  # fmt: skip


def moment_in_words(moment: datetime, now: datetime) -> str:
    days = (moment.date() - now.date()).days
    text = {-1: tr("yesterday at {time}"), 0: tr("today at {time}"), 1: tr("tomorrow at {time}")}
    return text.get(days, tr("on {date} at {time}")).format(date=moment.date(), time=f"{moment:%H:%M}")


def _matching(root: Path, folder: str, parts: list[str]) -> Iterator[tuple[str, Stamp]]:
    with suppress(OSError):
        for name in sorted(os.listdir(root / folder)):
            is_hidden = re.match(r"\.|~\$", name) and name.casefold() != parts[0]
            if is_hidden or not (name.casefold() == parts[0] or fnmatchcase(name.casefold(), parts[0])):
                continue
            if (stamp := stamp_of(root / folder / name)) and len(parts) == 1:
                yield folder + name, stamp
            elif stamp and stamp.is_folder:
                yield from _matching(root, f"{folder}{name}/", parts[1:])
