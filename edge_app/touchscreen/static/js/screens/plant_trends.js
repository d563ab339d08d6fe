// Rejects over time by their leading reason, on one line or on all.

import { get } from "../api.js";
import { h, region, whileShown } from "../dom.js";
import { filterBar, picked, queryOf } from "../filters.js";
import { count, minute } from "../format.js";
import { t } from "../i18n.js";
import { live } from "../live.js";
import { chart, empty, keptScroller } from "../widgets.js";
import { reasonName } from "../words.js";

const REFRESH_MS = 5000;
const spans = () => ({ 2: t("Last 2 hours"), 24: t("Last 24 hours"), 168: t("Last 7 days") });
const usualSpan = { label: () => spans()[24], query: { hours: 24 } };
const chosen = {};

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** All on one scale, as shares of the cartons, so that a faster line does not look worse. */
function panels({ since, before, cartons, rejects }) {
  const shares = (counts) => counts.map((each, step) => (100 * each) / (cartons[step] || 1));
  const top = Math.max(1, ...Object.values(rejects).flatMap(shares));
  const panel = ([reason, counts]) =>
    h(
      ".trend.panel",
      h(
        ".row",
        h("span.caption", reasonName(reason)),
        h("b", `${count(sum(counts))} · ${((100 * sum(counts)) / sum(cartons)).toFixed(2)}%`),
      ),
      chart(shares(counts), top),
    );
  const scale = t("{count} cartons. Each chart goes up to {top}%", { count: count(sum(cartons)), top: top.toFixed(1) });
  if (!Object.keys(rejects).length) return empty("pass", t("No rejects yet"));
  return [
    h("p.caption", `${minute(since)} – ${minute(before)} · ${scale}`),
    keptScroller("trends", h(".plant", Object.entries(rejects).map(panel))),
  ];
}

export default async function trends() {
  let found;
  async function load() {
    chosen.hours ??= usualSpan;
    found = await get("/trends", queryOf(chosen));
  }
  const reload = () => load().then(() => view.redraw());
  await load();
  const view = region(".stack.grow", () => panels(found));
  const names = () => Object.fromEntries(live.lines.map(({ state }) => [state.station, state.station]));
  const bar = filterBar({ line: [t("Line"), picked(names)], hours: [t("Time"), picked(spans)] }, chosen, reload);
  // An outage has its own cover.
  whileShown(view, REFRESH_MS, () => reload().catch(() => null));
  return h(".screen", bar, view);
}
