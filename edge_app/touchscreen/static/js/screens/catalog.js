// The plant's table: what is in force, and a new one with its columns, to be approved.

import { call, get, post } from "../api.js";
import { choose, confirm } from "../dialogs.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { count, minute } from "../format.js";
import { say, stored, t } from "../i18n.js";
import { askReason } from "../keyboard.js";
import { badge, empty, keptScroller, screen, twoLines, waiting } from "../widgets.js";
import { fieldName } from "../words.js";

const ENCODINGS = ["utf-8", "gb18030", "big5", "cp1252", "utf-16"];

/** What a person must accept with a table. */
const toAccept = ({ lost_checks: lost = [], unchecked = [] }) =>
  [
    ...(lost.length ? [t("This table no longer checks: {names}", { names: lost.map(fieldName).join(", ") })] : []),
    ...unchecked.map((each) => say(each)),
  ].map((line) => h("p.panel.warn", line));

export default async function catalog() {
  let state = await get("/catalog");
  let proposal = null;
  let encoding = null;
  let isBusy = false;

  async function working(task) {
    isBusy = true;
    page.redraw();
    try {
      await task();
    } finally {
      isBusy = false;
      page.redraw();
    }
  }
  const propose = (request) => working(async () => (proposal = await request));

  /** @param {File} file @param {{encoding?: string, sheet?: string}} options */
  async function upload(file, options = encoding && { encoding }) {
    encoding = null; // It was chosen for this file alone.
    try {
      await propose(call("POST", `/catalog/upload?${new URLSearchParams({ name: file.name, ...options })}`, file));
    } catch (refusal) {
      if (!refusal.choices) throw refusal;
      const sheet = await choose(
        t("Which sheet holds the table?"),
        refusal.choices.map((value) => ({ value, label: value })),
      );
      if (sheet) await upload(file, { sheet });
    }
  }

  async function chooseEncoding() {
    encoding =
      (await choose(
        t("Encoding of a CSV file"),
        ENCODINGS.map((value) => ({ value, label: value })),
      )) ?? encoding;
    page.redraw();
  }

  async function tie({ edition }, heading) {
    const options = [
      { value: "", label: t("Not checked") },
      ...state.sources.map((value) => ({ value, label: fieldName(value) })),
    ];
    const source = await choose(heading, options, t("Which value on the label does this column hold?"));
    if (source === undefined) return;
    await propose(post("/catalog/check", { ...edition, columns: { ...edition.columns, [heading]: source || null } }));
  }

  async function approve(edition, title, warning, view = {}) {
    const why = await askReason(title, [stored("New products or orders"), stored("A row was corrected")]);
    if (!why || !(await confirm(title, [...toAccept(view), h("p", warning)], t("Confirm")))) return;
    await working(async () => {
      await post("/catalog/approve", { edition, why, accept_fewer: toAccept(view).length > 0 });
      [state, proposal] = [await get("/catalog"), null];
    });
  }

  const column =
    (view) =>
    ({ heading, example, sources }) =>
      button(
        ".item",
        () => tie(view, heading),
        twoLines(heading, example),
        sources.length ? h("b.keep", sources.map(fieldName).join(", ")) : h("span.caption.keep", t("Not checked")),
      );

  const details = (view) => [
    h(
      ".row",
      h("h2.clip", view.edition.name),
      h(
        "span.dim.grow.nowrap",
        t("Rows: {count}", { count: count(view.edition.rows) }),
        !proposal && ` · ${minute(view.edition.time)}`,
      ),
      proposal ? badge("task", "pause", t("Not in force yet")) : badge("pass", "pass", t("In force")),
    ),
    keptScroller(
      view.edition.name,
      h(
        ".stack",
        toAccept(view),
        view.problem
          ? h(".panel.row", badge("reject", "reject", t("Cannot be used")), h("p.grow", say(view.problem)))
          : view.untied_recipes.length > 0 &&
              h(
                "p.panel",
                t("No column fits these labels, so they are rejected: {names}", {
                  names: view.untied_recipes.join(", "),
                }),
              ),
        h(".split", view.columns.map(column(view))),
      ),
    ),
  ];

  function actions() {
    if (proposal) {
      const warning = t("From now on, a carton that has no row in this table is rejected.");
      return [
        button("", () => working(() => (proposal = null)), t("Cancel")),
        h(".grow"),
        button(
          ".primary",
          () => approve(proposal.edition, t("Put in force"), warning, proposal),
          enabledIf(!proposal.problem),
          t("Put in force"),
        ),
      ];
    }
    const file = h("input", {
      type: "file",
      accept: ".csv,.tsv,.txt,.xlsx,.xlsm",
      hidden: "",
      onchange: () => upload(file.files[0]),
    });
    return [
      state.has_source
        ? button("", () => propose(post("/catalog/source")), t("Read the source again"))
        : (state.in_force || state.problem) &&
          button(
            "",
            () => approve(null, t("Remove the catalog"), t("Cartons will no longer be compared with it.")),
            t("Remove the catalog"),
          ),
      h(".grow"),
      file,
      button("", chooseEncoding, encoding ?? t("Encoding")),
      button(".primary", () => file.click(), icon("upload"), t("Upload a table")),
    ];
  }

  const page = region(".screen", () => screen(t("Catalog"), null, content()));
  function content() {
    if (isBusy) return waiting(t("Reading the table…"));
    const view = proposal ?? state.in_force;
    const none = empty(
      "catalog",
      state.problem ? t("The catalog in force is lost") : t("No catalog is loaded"),
      t("Upload the plant's table of products or orders, as CSV or XLSX."),
    );
    return [view ? details(view) : none, h(".actions", actions())];
  }
  return page;
}
