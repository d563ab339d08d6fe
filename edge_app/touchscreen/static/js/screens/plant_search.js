// Finding cartons on all lines, and taking the list away for a recall.

import { download, get } from "../api.js";
import { verdictBadge } from "../carton.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { filterBar, queryOf, searchPickers } from "../filters.js";
import { count, moment } from "../format.js";
import { say, t } from "../i18n.js";
import { stepIn } from "../session.js";
import { empty, scroller, table } from "../widgets.js";
import { doubtName, outcomeName, reasonName } from "../words.js";

const chosen = {};

const row = (carton) => [
  [h("p", carton.station), h("p.caption", `${t("Record")} ${carton.record_id}`)],
  h("span.caption", moment(carton.time)),
  h("span.value", carton.batch),
  h("span.value", carton.serials[0]),
  [
    verdictBadge(carton),
    h(
      "p.caption",
      [carton.is_test && t("Test"), carton.reasons[0] && reasonName(carton.reasons[0].code)]
        .concat(carton.outcome && outcomeName(carton.outcome))
        .filter(Boolean)
        .join(" · "),
    ),
    carton.doubts.map((doubt) => h("p.caption.warn", doubtName(doubt))),
  ],
];

function results(found) {
  if (!found) return empty("search", t("Search all lines"), t("Give a batch, a serial or a time"));
  if (!found.total) return empty("search", t("No carton matches"), t("Write a range with two dots: 400..900"));
  return scroller(
    found.findings.map((finding) => h("p.caption", say(finding))),
    table([t("Line"), t("Time"), t("Batch"), t("Serial"), t("Verdict")], found.cartons.map(row)),
  );
}

export default async function search() {
  let found = null;
  async function load() {
    found = chosen.batch || chosen.serial || chosen.time ? await get("/cartons", queryOf(chosen)) : null;
  }
  await load();
  const save = () => stepIn("audit", () => download("/recall", queryOf(chosen)));
  const { batch, serial, time, verdict, reason } = searchPickers();
  const bar = filterBar({ batch, serial, time, verdict, reason }, chosen, () => load().then(() => view.redraw()));
  const view = region(".stack.grow", () => [
    results(found),
    h(
      ".row",
      button("", bar.clear, t("Clear")),
      button("", save, enabledIf(found?.total), icon("download"), t("Download")),
      found?.total > 0 &&
        h(
          ".lines.number.grow",
          h(
            "span.dim",
            t("{first}–{last} of {total}", { first: 1, last: found.cartons.length, total: count(found.total) }),
          ),
          found.uncertain > 0 && h("span.warn", t("{count} uncertain", { count: count(found.uncertain) })),
        ),
    ),
  ]);
  return h(".screen", bar, view);
}
