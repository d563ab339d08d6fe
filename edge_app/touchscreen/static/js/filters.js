// The row of filters above a list. Each picker applies {label, query}, null for "any", or undefined when cancelled.

import { choose, optionsOf } from "./dialogs.js";
import { button, h, region } from "./dom.js";
import { DAY_MINUTES, dayAt, later, minute, shiftAt } from "./format.js";
import { t } from "./i18n.js";
import { ask } from "./keyboard.js";
import { live } from "./live.js";
import { session } from "./session.js";
import { decisionNames, outcomeNames, reasonNames } from "./words.js";

/** `pickers` holds [title, picker] by key. `chosen` is changed in place, so it may outlive the screen. */
export function filterBar(pickers, chosen, reload) {
  const edit = (key) => async () => {
    const [title, pick] = pickers[key];
    await pick(title, key, chosen[key], async (filter) => {
      if (filter === undefined) return;
      const before = chosen[key];
      chosen[key] = filter;
      try {
        await reload();
      } catch (refusal) {
        chosen[key] = before;
        throw refusal;
      }
      bar.redraw();
    });
  };
  const bar = region(".filters", () =>
    Object.entries(pickers).map(([key, [title]]) =>
      button(
        ".item",
        edit(key),
        { "aria-pressed": Boolean(chosen[key]) },
        h(".lines", h("span.caption", title), h("b", chosen[key] ? chosen[key].label() : t("Any"))),
      ),
    ),
  );
  bar.clear = () => {
    for (const key of Object.keys(chosen)) delete chosen[key];
    bar.redraw();
    return reload();
  };
  return bar;
}

export const queryOf = (chosen) => Object.assign({}, ...Object.values(chosen).map((filter) => filter?.query));

export const typed = (keys, hint) => (title, key, current, apply) =>
  ask(title, {
    keys,
    hint,
    value: current?.label(),
    check: (text) => apply(text ? { label: () => text, query: { [key]: text } } : null),
  });

/** `labels` is called again for each drawing, as the language may change. */
export const picked = (labels) => async (title, key, _current, apply) => {
  const value = await choose(title, [{ value: null, label: t("Any") }, ...optionsOf(labels())]);
  await apply(value && { label: () => labels()[value], query: { [key]: value } });
};

export const pickTime = async (title, _key, _current, apply) => apply(await askSpan(title));

export function searchPickers() {
  const range = t("One, or a range such as 400..900");
  return {
    batch: [t("Batch"), typed("upper")],
    serial: [t("Serial"), typed("upper", range)],
    record: [t("Record"), typed("number", range)],
    time: [t("Time"), pickTime],
    verdict: [t("Verdict"), picked(() => ({ pass: t("Passed"), reject: t("Rejected") }))],
    reason: [t("Reason"), picked(reasonNames)],
    outcome: [t("Outcome"), picked(outcomeNames)],
    review: [t("Review"), picked(decisionNames)],
  };
}

async function askSpan(title) {
  const now = live.time;
  /** @type {[() => string, object][]} */
  const spans = [
    [() => t("Last hour"), { since: later(now, -60) + now.match(/Z$|[+-]..:..$/)[0] }],
    [() => t("This shift"), shiftAt(now, session.shifts)],
    [() => t("Today"), dayAt(now)],
    [() => t("Yesterday"), dayAt(later(now, -DAY_MINUTES))],
    [() => t("Last 7 days"), { since: later(now, -7 * DAY_MINUTES) }],
  ];
  const options = spans.map(([label, query]) => ({ label: label(), value: { label, query } }));
  const value = await choose(title, [
    { value: null, label: t("Any") },
    ...options,
    { value: "typed", label: t("From… to…") },
  ]);
  if (value !== "typed") return value;
  const since = await askTime(t("From"), dayAt(now).since);
  const before = since && (await askTime(t("To"), later(since, DAY_MINUTES)));
  return (
    before && {
      label: () => [since, before].map((time) => minute(time).slice(5)).join(" – "),
      query: { since, before },
    }
  );
}

async function askTime(title, suggested) {
  const date = await askPart(`${title}: ${t("YYYY-MM-DD")}`, suggested.slice(0, 10), (text) => `${text}T00:00:00`);
  return (
    date &&
    askPart(
      `${title}: ${t("HH:MM")}`,
      suggested.slice(11, 16),
      (text) => `${date.slice(0, 10)}T${text.padStart(5, "0")}:00`,
    )
  );
}

async function askPart(title, value, complete) {
  for (let problem; ; problem = t("That is not a valid date or time")) {
    value = await ask(title, { keys: "date", value, problem });
    if (!value) return undefined;
    const time = complete(value);
    if (!Number.isNaN(Date.parse(`${time}Z`)) && later(time, 0) === time) return time;
  }
}
