// Finding cartons. The review queue is the same list, fixed on rejects that nobody has reviewed.

import { get } from "../api.js";
import { card, showCarton } from "../carton.js";
import { choose, optionsOf } from "../dialogs.js";
import { button, h, iconButton, region } from "../dom.js";
import { DAY_MINUTES, count, dayAt, later, minute, shiftAt } from "../format.js";
import { t } from "../i18n.js";
import { ask } from "../keyboard.js";
import { live } from "../live.js";
import { session } from "../session.js";
import { empty, screen } from "../widgets.js";
import { reasonNames } from "../words.js";

const PAGE = 8;

/** A page of cards and its pager. `starts` holds where each page so far began. */
function results(query, nothing) {
  let [found, starts] = [null, [null]];
  const open = (carton) => async () => (await showCarton(carton)) && load();
  const cards = region(".stack.grow", () => found && (found.cartons.length ? h(".cards", found.cartons.map((each) => card(each, open(each)))) : nothing));
  const pager = region(".pager", () => {
    const first = (starts.length - 1) * PAGE;
    const last = first + (found?.cartons.length ?? 0);
    return [
      h("span.dim.nowrap", last > first && t("{first}–{last} of {total}", { first: first + 1, last, total: count(found.total) })),
      iconButton("left", t("Newer"), () => load(starts.slice(0, -1)), starts.length > 1),
      iconButton("right", t("Older"), () => load([...starts, found.cartons.at(-1).id - 1]), last - first === PAGE && last < found.total),
    ];
  });
  async function load(pages = starts) {
    found = await get("/cartons", { ...query(), limit: PAGE, up_to_id: pages.at(-1) });
    starts = pages;
    if (!found.cartons.length && pages.length > 1) return load(pages.slice(0, -1));
    cards.redraw();
    pager.redraw();
  }
  load();
  return { cards, pager, restart: () => load([null]) };
}

export function review() {
  const queue = () => ({ verdict: "reject", is_reviewed: false, is_test: false });
  const { cards, pager } = results(queue, empty("pass", t("Every reject has been reviewed")));
  const note = h("p.dim.grow", t("A review is added to the record. The verdict and the reading never change."));
  return screen(t("Rejects to review"), null, cards, h(".actions", note, pager));
}

/** Each gives {label, query}, null for "any", or undefined when cancelled. */
const FILTERS = {
  batch: () => typed("batch", t("Batch")),
  serial: () => typed("serial", t("Serial")),
  time: pickTime,
  verdict: () => picked("verdict", t("Verdict"), { pass: t("Passed"), reject: t("Rejected") }),
  reason: () => picked("reason", t("Reason"), reasonNames()),
};
let filters = {};

async function typed(key, title) {
  const text = await ask(title, { keys: "upper", value: filters[key]?.label });
  return text === "" ? null : text && { label: text, query: { [key]: text } };
}

async function picked(key, title, labels) {
  const value = await choose(title, [{ value: null, label: t("Any") }, ...optionsOf(labels)]);
  return value && { label: labels[value], query: { [key]: value } };
}

async function pickTime() {
  const now = live.time;
  const spans = [
    [t("Last hour"), { since: later(now, -60) + now.match(/Z$|[+-]..:..$/)[0] }],
    [t("This shift"), shiftAt(now, session.shifts)],
    [t("Today"), dayAt(now)],
    [t("Yesterday"), dayAt(later(now, -DAY_MINUTES))],
    [t("Last 7 days"), { since: later(now, -7 * DAY_MINUTES) }],
  ];
  const options = spans.map(([label, query]) => ({ label, value: { label, query } }));
  const value = await choose(t("Time"), [{ value: null, label: t("Any") }, ...options, { value: "typed", label: t("From… to…") }]);
  if (value !== "typed") return value;
  const since = await askTime(t("From"), dayAt(now).since);
  const before = since && (await askTime(t("To"), later(since, DAY_MINUTES)));
  return before && { label: `${minute(since).slice(5)}…`, query: { since, before } };
}

async function askTime(title, suggested) {
  const date = await askPart(`${title}: ${t("YYYY-MM-DD")}`, suggested.slice(0, 10), (text) => `${text}T00:00:00`);
  return date && askPart(`${title}: ${t("HH:MM")}`, suggested.slice(11, 16), (text) => `${date.slice(0, 10)}T${text.padStart(5, "0")}:00`);
}

async function askPart(title, value, complete) {
  for (let problem; ; problem = t("That is not a valid date or time")) {
    value = await ask(title, { keys: "date", value, problem });
    if (!value) return undefined;
    const time = complete(value);
    if (!Number.isNaN(Date.parse(`${time}Z`)) && later(time, 0) === time) return time;
  }
}

export function search() {
  const query = () => Object.assign({}, ...Object.values(filters).map((filter) => filter?.query));
  const { cards, pager, restart } = results(query, empty("search", t("No carton matches")));
  const apply = (changed) => {
    filters = changed;
    bar.redraw();
    return restart();
  };
  const edit = (key) => async () => {
    const filter = await FILTERS[key]();
    if (filter !== undefined) await apply({ ...filters, [key]: filter });
  };
  const names = { batch: t("Batch"), serial: t("Serial"), time: t("Time"), verdict: t("Verdict"), reason: t("Reason") };
  const bar = region(".filters", () => Object.entries(names).map(([key, name]) =>
    button(".item", edit(key), { "aria-pressed": Boolean(filters[key]) },
      h(".lines", h("span.caption", name), h("b.clip", filters[key]?.label ?? t("Any"))))));
  return h(".screen", bar, cards, h(".row", button("", () => apply({}), t("Clear")), h(".grow"), pager));
}
