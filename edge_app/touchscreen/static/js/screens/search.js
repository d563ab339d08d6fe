// Finding cartons. The review queue is the same list, fixed on rejects that nobody has reviewed.

import { download, get } from "../api.js";
import { card, showCarton } from "../carton.js";
import { button, h, icon, iconButton, region } from "../dom.js";
import { filterBar, queryOf, searchPickers } from "../filters.js";
import { count } from "../format.js";
import { t } from "../i18n.js";
import { following } from "../live.js";
import { stepIn } from "../session.js";
import { empty, screen } from "../widgets.js";

const PAGE = 8;

/** A page of cards and its pager. `starts` holds where each page so far began. */
function results(query, nothing) {
  let [found, starts] = [null, [null]];
  const open = (carton) => async () => (await showCarton(carton)) && load();
  const cards = region(
    ".stack.grow",
    () =>
      found &&
      (found.cartons.length
        ? h(
            ".cards",
            found.cartons.map((each) => card(each, open(each))),
          )
        : nothing),
  );
  const pager = region(".pager", () => {
    const first = (starts.length - 1) * PAGE;
    const last = first + (found?.cartons.length ?? 0);
    return [
      last > first &&
        h(
          ".lines.number",
          h("span.dim", t("{first}–{last} of {total}", { first: first + 1, last, total: count(found.total) })),
          found.uncertain > 0 && h("span.warn", t("{count} uncertain", { count: count(found.uncertain) })),
        ),
      iconButton("left", t("Newer"), () => load(starts.slice(0, -1)), starts.length > 1),
      iconButton(
        "right",
        t("Older"),
        () => load([...starts, found.cartons.at(-1).id - 1]),
        last - first === PAGE && last < found.total,
      ),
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
  return { cards, pager, restart: () => load([null]), total: () => found?.total };
}

export function review() {
  const queue = () => ({ review: "unreviewed", is_test: false });
  const { cards, pager, restart, total } = results(queue, empty("pass", t("Every reject has been reviewed")));
  // Cards that are shown stay where they are, so that a tap lands on the one that was meant.
  const showNew = button(
    ".primary",
    () => restart().then(() => (showNew.hidden = true)),
    { hidden: "" },
    t("Show new rejects"),
  );
  async function onReject() {
    if (!total()) return restart();
    const waiting = await get("/cartons", { ...queue(), limit: 1 });
    showNew.hidden = waiting.total <= total();
  }
  const arrivals = following(
    ({ rejects }) => rejects[0]?.id,
    () => void onReject(),
  );
  const note = h("p.dim.grow", t("A review is added to the record. The verdict and the reading never change."));
  return screen(t("Rejects to review"), arrivals, cards, h(".actions", note, showNew, pager));
}

const chosen = {};

export function search() {
  const nothing = empty("search", t("No carton matches"), t("Write a range with two dots: 400..900"));
  const { cards, pager, restart } = results(() => queryOf(chosen), nothing);
  const bar = filterBar(searchPickers(), chosen, restart);
  async function save() {
    await stepIn("audit", () => download("/recall", queryOf(chosen)));
  }
  return h(
    ".screen",
    bar,
    cards,
    h(".row", button("", bar.clear, t("Clear")), button("", save, icon("download"), t("Download")), h(".grow"), pager),
  );
}
