"""When the nightly export falls due. The supervisor imports this file, so it stays light."""

from datetime import date, datetime, time, timedelta, timezone

from sqlalchemy import select

from edge_app.records import tables
from edge_app.records.reader import Reader
from edge_app.records.rows import Mark
from edge_app.records.state import LastNight


def cut_off(day: date, at: time) -> datetime:
    """In this machine's zone. A time that the clocks skip is an hour later; one that they repeat
    counts the first time."""
    return datetime.fromtimestamp(datetime.combine(day, at).timestamp(), timezone.utc).astimezone()


def _around(moment: datetime, at: time) -> list[datetime]:
    today = moment.astimezone().date()
    return [cut_off(today + timedelta(days=step), at) for step in range(-2, 3)]


def last_night(now: datetime, at: time) -> datetime:
    return max(night for night in _around(now, at) if night <= now)


def next_night(moment: datetime, at: time) -> datetime:
    return min(night for night in _around(moment, at) if night > moment)


def day_before(night: datetime) -> date:
    """The day that most of the 24 hours before it lie in."""
    return (night.replace(tzinfo=None) - timedelta(hours=12)).date()


def last_done(reader: Reader, at: time, now: datetime) -> datetime:
    """A new station counts as up to date on the night before its first start."""
    if night := reader.state(LastNight).night:
        return night
    firsts = (
        reader.scalar(select(table.c.time).order_by(table.c.id).limit(1))
        for table in (tables.runs, tables.inspections)
    )
    return last_night(min([now, *filter(None, firsts)]), at)


def exported(reader: Reader) -> Mark:
    """How far the nightly exports have come."""
    newest = select(tables.exports.c.up_to).order_by(tables.exports.c.id.desc()).limit(1)
    return Mark.model_validate(reader.scalar(newest) or {})
