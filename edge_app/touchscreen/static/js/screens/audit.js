// The audit trail.

import { download, get } from "../api.js";
import { recordButton } from "../carton.js";
import { auditedChanges, changeLine, describeRule } from "../changes.js";
import { button, h, icon, iconButton, region } from "../dom.js";
import { filterBar, picked, pickTime, queryOf } from "../filters.js";
import { clock, day, minute } from "../format.js";
import { say, t } from "../i18n.js";
import { alarmWords, stopWords } from "../notices.js";
import { empty, scroller, table } from "../widgets.js";
import {
  actionName,
  decisionName,
  fieldName,
  person,
  reasonName,
  roleName,
  testCartons,
  testResultName,
} from "../words.js";

const PAGE = 40;

const keyName = (key) =>
  ({
    recipe: t("Recipe"),
    order: t("Order"),
    role: t("Role"),
    is_active: t("Active"),
    pin: t("PIN"),
    minutes: t("Minutes"),
    records: t("Cartons"),
    rows: t("Rows"),
    columns: t("Columns"),
    fields: t("Fields"),
    rules: t("Rules"),
    version: t("Version"),
    made_as: t("Batch"),
    serial: t("Serial"),
    since: t("From"),
    before: t("To"),
    name: t("Name"),
    later_jobs: t("Later jobs too"),
    files: t("Files"),
    cartons: t("Cartons"),
    stored: t("Stored cartons"),
    spoiled: t("Spoiled cartons"),
    rendered: t("Rendered cartons"),
    dataset: t("Samples"),
    new_escapes: t("New escapes"),
    new_false_rejects: t("New false rejects"),
  })[key] ?? fieldName(key);

const testCarton = (kind) => testCartons()[kind]?.[0] ?? kind;
const refusals = () => ({ locked: t("Locked out"), disabled: t("Disabled"), unknown: t("No such user") });

/** The values that are codes, and that need no name before them. */
const BY_KEY = {
  expected: (values) => inWords(values),
  carton: testCarton,
  result: testResultName,
  user: (cause) => refusals()[cause],
  role: roleName,
  pin: () => t("New PIN"),
  lock_out: () => t("Lock-out lifted"),
  // A number is the entry's own carton, which has a button. Text is what a recall asked for.
  record: (asked) => (typeof asked === "string" ? t("Record {id}", { id: asked }) : ""),
  verdict: (verdict) => (verdict === "pass" ? t("Passed") : t("Rejected")),
  digest: (digest) => digest.slice(0, 12),
  against: (digest) => digest.slice(0, 12),
  fields: (names) => names.map(fieldName).join(", "),
  texts: (texts) => asWritten(texts),
  rules: (rules) => rules.map((rule) => describeRule(rule).join(" ")).join("; "),
};
const BY_ACTION = {
  reviewed: decisionName,
  line_stop: (stop) =>
    (stop.reason && `${t("Rejects in a row")}: ${reasonName(stop.reason)}`) ?? stopWords()[stop.cause] ?? stop.message,
  recipes_reloaded: (value) => (typeof value.en === "string" ? say(value) : asWritten(value)),
  config_changed: (settings) => asWritten(settings),
  challenge_started: (plan) => plan.map(testCarton).join(", "),
  clock_trusted: (isTrusted) => (isTrusted ? t("Clock confirmed") : t("The clock has jumped")),
};

/** Keys of a file, and names that people gave. */
const asWritten = (values) =>
  Object.entries(values)
    .map(([key, value]) => `${key}: ${value ?? "—"}`)
    .join("; ");

function inWords(value) {
  if (value == null) return "";
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (typeof value !== "object") return /^\d{4}-\d\d-\d\dT/.test(value) ? minute(value) : String(value);
  const part = ([key, inner]) => {
    if (inner != null && Object.hasOwn(BY_KEY, key)) return BY_KEY[key](inner);
    return inWords(inner) && `${keyName(key)}: ${inWords(inner)}`;
  };
  return Object.entries(value).map(part).filter(Boolean).join("; ");
}

const isReset = ({ action, new: now }) => action === "line_stop" && now == null;

/** The station names a row as "row 7 (its cells)". */
const rowsLine = (title, rows) =>
  rows?.count > 0 &&
  h(
    "",
    h("b", title),
    rows.first.map((row) =>
      h(
        "p.dim",
        row.replace(/^row (\d+)/, (_, number) => t("Row {number}", { number })),
      ),
    ),
  );

function catalogChange({ old, new: now }) {
  const named = (edition) => (edition ? `${edition.name}, ${t("Rows: {count}", { count: edition.rows })}` : t("None"));
  const headings = Object.keys({ ...old?.columns, ...now?.columns }).filter(
    (heading) => now && old?.columns[heading] !== now.columns[heading],
  );
  const tie = (source) => (source ? fieldName(source) : source === null ? t("Not checked") : t("By its name"));
  return [
    h("p", h("span.dim", named(old), " → "), named(now)),
    rowsLine(t("Rows added: {count}", now?.added), now?.added),
    rowsLine(t("Rows removed: {count}", now?.removed), now?.removed),
    now?.unchecked?.length > 0 && h("p", `${t("Text is not checked")}: ${now.unchecked.map(fieldName).join(", ")}`),
    headings.map((heading) => h("p", `${heading}: ${tie(now.columns[heading])}`)),
  ];
}

function change(entry) {
  if (entry.action.startsWith("catalog_")) return catalogChange(entry);
  // The first release's approvals have only an outline of the recipe.
  if (entry.action.startsWith("recipe_") && entry.new && !("fields" in entry.new)) {
    const { version, replayed } = entry.new;
    return [auditedChanges(entry).map(changeLine), h("p.dim", inWords({ version, ...replayed }))];
  }
  const [old, now] = [entry.old, entry.new].map((value) =>
    value == null ? "" : (BY_ACTION[entry.action] ?? inWords)(value),
  );
  return [old && h("span.dim", old, now && " → "), now];
}

function subject({ action, subject: text }) {
  if (action === "alarm_acknowledged") return alarmWords()[text]?.[0] ?? text;
  const [, kind, name] = text.match(/^(after record|record|job|test|hold|candidate|user|recipe) (.+)$/) ?? [];
  const numbered = { job: t("Job"), test: t("Test"), hold: t("Hold"), candidate: t("Candidate") }[kind];
  if (numbered) return `${numbered} ${name}`;
  return kind ? !kind.endsWith("record") && name : inWords(text);
}

const recordIn = (entry) => entry.new?.record ?? entry.subject.match(/^record (\d+)$/)?.[1];

export const auditTable = (entries) =>
  h(
    ".audit",
    table(
      [t("Time"), t("Who"), t("What"), t("Old → new"), t("Why")],
      entries.map((entry) => [
        h("td.nowrap", clock(entry.time), h("p.dim", day(entry.time))),
        person(entry.who),
        [
          h("b", isReset(entry) ? t("Stop reset") : actionName(entry.action)),
          h("p.dim", subject(entry)),
          recordIn(entry) && recordButton(recordIn(entry)),
        ],
        change(entry),
        ["station", "PLC"].includes(entry.who) ? say(entry.why) : t(entry.why.en),
      ]),
    ),
  );

const chosen = {};

export default async function audit() {
  let [entries, starts] = [[], [null]];
  const { people, actions } = await get("/audit/choices");
  const named = (codes, name) => picked(() => Object.fromEntries(codes.map((code) => [code, name(code)])));
  const pickers = {
    time: [t("Time"), pickTime],
    who: [t("Who"), named(people, person)],
    action: [t("What"), named(actions, actionName)],
  };
  const bar = filterBar(pickers, chosen, () => load([null]));
  const list = region(".panel.stack.grow", () =>
    entries.length ? scroller(auditTable(entries.slice(0, PAGE))) : empty("audit", t("No entry matches")),
  );
  const pager = region(".pager", () => [
    iconButton("left", t("Newer"), () => load(starts.slice(0, -1)), starts.length > 1),
    iconButton("right", t("Older"), () => load([...starts, entries[PAGE - 1].id]), entries.length > PAGE),
  ]);
  async function load(pages) {
    // One more than is shown, which tells whether there is another page.
    entries = await get("/audit", { ...queryOf(chosen), limit: PAGE + 1, before_id: pages.at(-1) });
    starts = pages;
    list.redraw();
    pager.redraw();
  }
  await load(starts);
  const save = button("", () => download("/audit/download", queryOf(chosen)), icon("download"), t("Download"));
  return h(
    ".screen",
    h(".row", h("h1.keep", t("Audit trail")), h(".grow", bar)),
    list,
    h(".row", button("", bar.clear, t("Clear")), save, h(".grow"), pager),
  );
}
