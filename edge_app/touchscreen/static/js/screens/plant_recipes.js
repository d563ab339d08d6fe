// Which line has which version of each recipe.

import { get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { badge, empty, screen, scroller, table } from "../widgets.js";

function standing({ published }, newest) {
  if (published == null) return newest == null ? t("Not published") : badge("warning", "warning", t("Its own version"));
  const name = t("No. {number}", { number: published });
  return published === newest ? badge("calm", "pass", name) : badge("warning", "warning", `${name} · ${t("Older")}`);
}

const panel = ({ name, newest, lines }) =>
  h(
    ".panel",
    h(
      ".row",
      h("h2.grow", name),
      newest != null && h("span.dim", t("Newest published: No. {number}", { number: newest })),
    ),
    table(
      [t("Line"), t("Its version"), t("Published as"), ""],
      lines.map((line) => [line.station, line.version, standing(line, newest), line.is_running && t("In the job")]),
    ),
  );

export default async function recipes() {
  const all = await get("/recipes");
  if (!all.length) return empty("recipes", t("No line has reported yet"));
  return screen(t("Recipes"), null, scroller(h(".stack.versions", all.map(panel))));
}
