// The audit trail.

import { get } from "../api.js";
import { h, iconButton, region } from "../dom.js";
import { clock, day, plain } from "../format.js";
import { t } from "../i18n.js";
import { screen, scroller, table } from "../widgets.js";
import { actionName } from "../words.js";

const PAGE = 40;

const change = ({ old, new: now }) => [old != null && h("span.dim", plain(old), " → "), plain(now)];

export const auditTable = (entries) =>
  h(".audit", table(
    [t("Time"), t("Who"), t("What"), t("Old → new"), t("Why")],
    entries.map((entry) => [
      h("td.nowrap", clock(entry.time), h("p.dim", day(entry.time))),
      entry.who,
      [h("b", actionName(entry.action)), h("p.dim", entry.subject)],
      change(entry),
      entry.why,
    ]),
  ));

export default async function audit() {
  let [entries, starts] = [[], [null]];
  const view = region(".screen", () => screen(
    t("Audit trail"),
    h(".pager",
      iconButton("left", t("Newer"), () => load(starts.slice(0, -1)), starts.length > 1),
      iconButton("right", t("Older"), () => load([...starts, entries.at(-1).id]), entries.at(-1)?.id > 1)),
    h(".panel.stack.grow", scroller(auditTable(entries))),
  ));
  async function load(pages) {
    entries = await get("/audit", { limit: PAGE, before_id: pages.at(-1) });
    starts = pages;
    view.redraw();
  }
  await load(starts);
  return view;
}
