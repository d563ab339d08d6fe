// One carton: its card, its reasons, and the page where it is reviewed.

import { get, post } from "./api.js";
import { cancel, choose, confirm, dialog } from "./dialogs.js";
import { button, h, icon, region } from "./dom.js";
import { clock, day, minute, moment } from "./format.js";
import { say, stored, t } from "./i18n.js";
import { askReason } from "./keyboard.js";
import { live } from "./live.js";
import { canBeCompared, picture, pictures, taughtBesideSeen } from "./picture.js";
import { allowed } from "./session.js";
import { badge, scroller, table } from "./widgets.js";
import {
  caveatName,
  decisionName,
  doubtName,
  fieldName,
  outcomeName,
  parameterName,
  reasonName,
  verdictOf,
} from "./words.js";

export function verdictBadge(carton) {
  const { tone, symbol, word } = verdictOf(carton);
  return badge(tone, symbol, word);
}

const placeName = (place) => place && t("Row {row}, column {column}", { row: place[0], column: place[1] });

export const reasonTitle = ({ code, field, view, place }) =>
  [
    code !== "labels_disagree" && view,
    placeName(place),
    field && !code.startsWith("barcode") && fieldName(field),
    reasonName(code),
  ]
    .filter(Boolean)
    .join(" · ");

/** What was read, with the characters that differ from the expected ones marked. */
function marked(read, expected) {
  if (read.length !== expected?.length) return read;
  return [...read].map((character, index) => (character === expected[index] ? character : h("mark", character)));
}

export const comparison = ({ read, expected, expected_phrase: phrase }) =>
  (read || expected) &&
  h(
    ".comparison",
    h("span.caption", t("Read")),
    h("span.value", read ? marked(read, expected) : "—"),
    expected && [h("span.caption", t("Expected")), h("span.value", phrase ? say(phrase) : expected)],
  );

export const remedy = (reason) => h("p.remedy", icon("remedy"), say(reason.remedy));

export const recordButton = (id) => button(".record", () => showCarton({ id }), t("Record {id}", { id }));

const namedRecord = ({ code, message }) => code === "duplicate_serial" && message.en.match(/record (\d+)$/)?.[1];

const finding = (carton) => (reason) =>
  h(
    ".finding.panel",
    h("h2", reasonTitle(reason)),
    canBeCompared(carton, reason) && taughtBesideSeen(carton, reason),
    comparison(reason),
    h("p.dim", say(reason.message)),
    namedRecord(reason) && recordButton(namedRecord(reason)),
    remedy(reason),
  );

function barcodeRows({ text, quality }) {
  const content = [h("th.nowrap", t("Barcode")), text.split(/(?=\()/).map((part) => [h("wbr"), part])];
  return quality ? [content, [h("th.nowrap", t("In-line quality")), qualityWords(quality)]] : [content];
}

function qualityWords({ overall, grades, caveat }) {
  if (caveat) return caveatName(caveat);
  const weakest = Object.keys(grades).reduce((a, b) => (grades[b] < grades[a] ? b : a));
  return [h("span.value", `${overall.toFixed(1)} / 4`), overall < 4 && ` · ${parameterName(weakest)}`];
}

export const valuesTable = ({ fields, barcodes, variable }, moreRows = []) =>
  table(null, [
    ...Object.entries(fields).map(([name, field]) => [
      h("th.nowrap", fieldName(name)),
      h("span.value", field.value ?? "—"),
    ]),
    ...barcodes.flatMap(barcodeRows),
    ...variable.map(({ text }) => [h("th.nowrap", t("Variable")), text]),
    ...moreRows,
  ]);

const labelValues = (view) => (label) => [
  h("h3", [view.name, placeName(label.place)].filter(Boolean).join(" · ")),
  valuesTable(label.reading, [[h("th.nowrap", t("Recipe")), recipeName(label)]]),
];

const recipeName = ({ reading, recipe_version: version }) =>
  version ? t("{name}, version {version}", { name: reading.label_type, version }) : t("Any layout");

const allValues = (carton) =>
  carton.views?.length
    ? [carton.views.map((view) => view.labels.map(labelValues(view))), table(null, facts(carton))]
    : valuesTable(carton.reading, facts(carton));

const rowSummary = ({ cells }) => Object.values(cells).filter(Boolean).join(" · ");

function catalogRows({ match, nearest }) {
  if (match) {
    const cells = Object.entries(match.cells).map(([heading, cell]) => [h("th", heading), cell || "—"]);
    return [h("h3", t("Catalog row {number}", { number: match.number })), table(null, cells)];
  }
  const rows = nearest.map((row) => [h("th.nowrap", t("Row {number}", { number: row.number })), rowSummary(row)]);
  return rows.length > 0 && [h("h3", t("Nearest catalog rows")), table(null, rows)];
}

export function card(carton, action, mark) {
  const { batch, box_number } = carton.reading.fields;
  const values = [batch?.value, box_number?.value].filter(Boolean).join(" · ");
  const isToday = carton.time && day(carton.time) === day(live.time);
  const summary = carton.reasons.length ? reasonName(carton.reasons[0].code) : values || carton.reading.label_type;
  return button(
    ".card",
    action,
    picture(carton, { longSide: 480, isFinal: Boolean(carton.id) }),
    h(
      ".marks",
      mark,
      carton.doubts?.length > 0 && badge("warning", "info", t("Uncertain")),
      carton.review && badge("calm", "review", decisionName(carton.review.decision)),
    ),
    h(
      ".row",
      verdictBadge(carton),
      carton.time && h("span.dim.nowrap", isToday ? clock(carton.time) : day(carton.time)),
    ),
    h("span.keep", carton.is_test && `${t("Test")} · `, summary),
  );
}

function facts(carton) {
  const { label_type } = carton.reading;
  const rows = [
    [t("Recipe"), carton.id && label_type && !carton.views.length && recipeName(carton)],
    [t("Order"), carton.order],
    [t("Outcome"), carton.outcome && outcomeName(carton.outcome)],
    [t("Serials skipped"), carton.gaps.map((gap) => `${gap.first}–${gap.last}`).join(", ")],
    [t("Record"), carton.id],
  ];
  return rows.filter(([, value]) => value).map(([name, value]) => [h("th.nowrap", name), value]);
}

const reviewNote = (review) =>
  review &&
  h(
    ".panel.lines",
    h("b", decisionName(review.decision)),
    h("p.dim", `${review.who} · ${minute(review.time)}`),
    h("p", t(review.why)),
  );

const doubtNote = (doubt) => h(".panel.row", badge("warning", "info", t("Uncertain")), h("p.grow", doubtName(doubt)));

async function review(carton, decision) {
  if (!(await allowed("review"))) return false;
  // Somebody at another screen may have been quicker.
  const earlier = (await get(`/cartons/${carton.id}`)).review;
  if (earlier && !(await confirm(t("It has been reviewed already"), reviewNote(earlier), t("Review it again"))))
    return false;
  const usual = {
    confirmed: [
      stored("The print is faulty"),
      stored("The data is wrong"),
      stored("The label is missing or misplaced"),
    ],
    overturned: [
      stored("The label is right and readable"),
      stored("The job was set up wrongly"),
      stored("Accepted as a concession"),
    ],
  };
  const titles = { confirmed: t("Confirm reject"), overturned: t("Overturn"), wrong_pass: t("Wrong pass") };
  const named = decision === "wrong_pass" ? carton.views.filter(({ name }) => name) : [];
  const options = named.map(({ name }) => ({ label: name, value: name }));
  const view = options.length ? await choose(t("Which view shows the fault?"), options) : null;
  if (options.length && !view) return false;
  const why = await askReason(titles[decision], usual[decision] ?? usual.confirmed);
  return why && post("/reviews", { record_id: carton.id, decision, why, view });
}

/** Resolves to true if the carton was reviewed. A trial's verdict has no ID and no review. */
export async function showCarton(given) {
  const carton = given.id ? await get(`/cartons/${given.id}`) : given;
  let [whole, chosen] = [false, null];
  const onChoose = (name) => {
    chosen = name;
    view.redraw();
  };
  const view = region(".stack", () => pictures(carton, { whole, chosen, onChoose, longSide: 1400 }));
  const switchView = (element) => {
    whole = !whole;
    element.ariaPressed = whole;
    view.redraw();
  };
  return dialog(".full", (close) => {
    const deciding = (decision) => async () => (await review(carton, decision)) && close(true);
    return [
      h(
        ".row",
        verdictBadge(carton),
        h("h1.grow", carton.id ? t("Carton {id}", { id: carton.carton_id }) : t("Trial")),
        carton.is_test && badge("task", "test", t("Test")),
        carton.time && h("span.dim", moment(carton.time)),
      ),
      h(
        ".split.grow",
        view,
        scroller(
          h(
            ".stack",
            given.doubts?.map(doubtNote),
            reviewNote(carton.review),
            carton.reasons.map(finding(carton)),
            catalogRows(carton),
            allValues(carton),
          ),
        ),
      ),
      h(
        ".actions",
        cancel(close, t("Close")),
        carton.picture && button("", switchView, t("Whole picture")),
        h(".grow"),
        carton.id &&
          carton.verdict === "pass" &&
          (carton.review?.decision === "wrong_pass"
            ? button("", deciding("overturned"), t("Overturn"))
            : button("", deciding("wrong_pass"), t("Wrong pass"))),
        carton.id &&
          carton.verdict === "reject" &&
          !carton.reasons.some(({ code }) => code === "bypassed") && [
            button("", deciding("overturned"), t("Overturn")),
            button(".primary", deciding("confirmed"), t("Confirm reject")),
          ],
      ),
    ];
  });
}
