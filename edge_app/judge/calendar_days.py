"""The date arithmetic of printers."""

import calendar
import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from edge_app.judge.values import month_end
from edge_app.label.rules import CalendarRule, ExpiryRule, JulianRule, MonthEnd


def production_days(rule: CalendarRule, now: datetime) -> list[date]:
    """Today as the printer counts it, then the day before while the grace lasts."""
    # A bare offset does not know when the clocks change. None is the computer's zone, which does.
    is_local = isinstance(now.tzinfo, timezone) and now.utcoffset() == now.astimezone().utcoffset()
    zone = None if is_local else now.tzinfo
    # In UTC, so that the grace keeps its length when the clocks change.
    before = now.astimezone(timezone.utc) - timedelta(minutes=rule.grace_minutes)
    moments = (now, before.astimezone(zone))
    return list(dict.fromkeys(_production_day(rule, moment, zone) for moment in moments))


def _production_day(rule: CalendarRule, moment: datetime, zone: tzinfo | None) -> date:
    # When summer time ends an hour comes twice, and the date changes in the first.
    first = datetime.combine(moment.date(), rule.rollover, zone)
    has_changed = moment.time() >= rule.rollover or moment.timestamp() >= first.timestamp()
    days = 0 if has_changed else -1
    if rule.rollover_early and rule.rollover != time(0, 0):
        days += 1
    return moment.date() + timedelta(days=days)


def expiry_date(rule: ExpiryRule, produced: date) -> date:
    days = timedelta(days=rule.days)
    if rule.days_first:
        return _add_months(produced + days, rule.months, rule.month_end)
    return _add_months(produced, rule.months, rule.month_end) + days


def _add_months(day: date, months: int, policy: MonthEnd) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    end = month_end(year, month + 1)
    surplus = day.day - end.day
    if surplus <= 0:
        return end.replace(day=day.day)
    return end + timedelta(days={"last_day": 0, "first_of_next": 1, "carry": surplus}[policy])


def day_code(rule: JulianRule, day: date) -> str:
    ordinal = day.timetuple().tm_yday
    if rule.leap_day == 366 and calendar.isleap(day.year) and ordinal >= 60:
        ordinal = 366 if ordinal == 60 else ordinal - 1
    code = re.sub("Y+", lambda year: str(day.year)[-len(year[0]) :], rule.pattern)
    return code.replace("JJJ", f"{ordinal:03}")
