// The screens that are not needed every hour.

import { button, h, icon } from "../dom.js";
import { t } from "../i18n.js";

const tile = ([name, symbol, title, text]) =>
  button("", () => location.assign(`#${name}`), icon(symbol), h("span", title), h("span.caption", text));

export default () =>
  h(
    ".tiles",
    [
      ["teach", "teach", t("Teach a label"), t("From one photo")],
      ["recipes", "recipes", t("Recipes"), t("Parts, rules and versions")],
      ["catalog", "catalog", t("Catalog"), t("Products and orders")],
      ["report", "report", t("Shift report"), t("Counts, tests and changes")],
      ["camera", "camera", t("Camera set-up"), t("Focus, glare and size")],
      ["plc", "plc", t("PLC link"), t("Live registers, and bypass")],
      ["users", "user", t("Users"), t("Names, roles and PINs")],
      ["audit", "audit", t("Audit trail"), t("Who changed what, and why")],
    ].map(tile),
  );
