// The shift report, as it is printed.

import { get } from "../api.js";
import { button, h, icon, iconButton, region } from "../dom.js";
import { count, dayAt, later, minute, shiftAt } from "../format.js";
import { t } from "../i18n.js";
import { live } from "../live.js";
import { session } from "../session.js";
import { figure, scroller, table } from "../widgets.js";
import { decisionName, fieldName, jobName, outcomeName, reasonName, testCartons, testResultName } from "../words.js";
import { auditTable } from "./audit.js";

export default async function report() {
  let isDay = false;
  let moment;
  let span;
  let figures;
  const view = region(
    ".screen",
    () =>
      figures && [
        h(".stack.grow", scroller(paper(figures))),
        h(
          ".actions",
          iconButton("left", t("Earlier"), () => load(later(span.since, -1))),
          iconButton("right", t("Later"), () => load(span.before), span.before <= live.time.slice(0, 19)),
          button("", () => load(moment, !isDay), { "aria-pressed": isDay }, t("Whole day")),
          h(".grow"),
          button(".primary", () => print(), icon("print"), t("Print")),
        ),
      ],
  );
  async function load(time, wholeDay = isDay) {
    // Kept, as a night shift lies in two days: its start would turn today into yesterday.
    moment = time;
    isDay = wholeDay;
    span = isDay ? dayAt(time) : shiftAt(time, session.shifts);
    figures = await get("/report", span);
    view.redraw();
  }
  await load(live.time);
  return view;
}

const number = (value) => h("td.number", count(value));
const section = (title, content, hasContent = true) =>
  h("section", h("h2", title), hasContent ? content : table(null, [[h("span.dim", t("None"))]]));
const counted = (title, counts, name) =>
  section(
    title,
    table(
      null,
      Object.entries(counts).map(([code, value]) => [name(code), number(value)]),
    ),
    Object.keys(counts).length > 0,
  );

function paper(figures) {
  const { jobs, challenges, changes, changes_left_out: leftOut } = figures;
  return h(
    "article.paper",
    h(
      ".row",
      h("img", { src: "logo.svg", alt: "" }),
      h(".grow", h("h1", t("Shift report")), h("p.dim", figures.stations.join(", "))),
      h(
        ".number",
        h("b", `${minute(figures.since)} – ${minute(figures.before)}`),
        h("p.dim", t("As of {time}", { time: minute(live.time) })),
      ),
    ),
    section(t("Cartons"), totals(figures)),
    h(
      ".columns",
      counted(t("Reasons for rejects"), figures.reasons, reasonName),
      h(
        ".stack",
        counted(t("Where the passes went"), figures.pass_outcomes, outcomeName),
        counted(t("Where the others went"), figures.reject_outcomes, outcomeName),
        counted(t("Reviews"), figures.reviews, decisionName),
      ),
    ),
    section(t("Jobs"), jobsTable(jobs), jobs.length > 0),
    section(t("Challenge tests"), table(null, challenges.map(testRow)), challenges.length > 0),
    section(
      t("Changes"),
      [auditTable(changes), leftOut > 0 && h("p", t("{count} more are in the audit trail", { count: leftOut }))],
      changes.length > 0,
    ),
    h(".columns.signatures", h("p.dim", t("Operator")), h("p.dim", t("Quality"))),
  );
}

function totals({ triggers, counts, reconciles }) {
  const parts = [
    [t("Passed"), counts.passed],
    [t("Rejected"), counts.wrong + counts.unreadable],
    [t("Not inspected"), counts.not_inspected],
    [t("Test cartons"), counts.test],
  ];
  const recorded = parts.reduce((sum, [, value]) => sum + value, 0);
  const values = { triggers: count(triggers), recorded: count(recorded) };
  return [
    h(
      ".totals",
      [[t("Triggers"), triggers], ...parts].map(([name, value]) => figure(name, count(value))),
    ),
    reconciles
      ? h("p.row", icon("pass"), t("The counts reconcile: {triggers} triggers, {recorded} records.", values))
      : h(
          "p.row.bad",
          icon("reject"),
          h("b", t("The counts do not reconcile: {triggers} triggers, {recorded} records.", values)),
        ),
  ];
}

function jobsTable(jobs) {
  const signature = (step) => (step ? [step.who, h("p.dim", minute(step.time).slice(5))] : "—");
  const expected = ({ job }) =>
    Object.entries(job.expected)
      .map(([name, value]) => `${fieldName(name)} ${value}`)
      .join(", ");
  const named = (job) => [h("b", [jobName(job.job), job.order].filter(Boolean).join(" · ")), h("p.dim", expected(job))];
  return table(
    [
      t("Job"),
      t("Line clearance"),
      t("First carton"),
      ...[t("Passed"), t("Rejected"), t("Not inspected")].map((name) => h("th.number", name)),
    ],
    jobs.map(({ job, counts }) => [
      job ? named(job) : t("No job"),
      signature(job?.steps.line_cleared),
      signature(job?.steps.first_carton_approved),
      ...[counts.passed, counts.wrong + counts.unreadable, counts.not_inspected].map(number),
    ]),
  );
}

const testRow = ({ time, who, plan, checks, result }) => [
  h("td.nowrap", minute(time)),
  h("td.nowrap", who),
  checks
    .map(
      (check, index) =>
        testCartons()[plan[index]][0] + (check.result === "ok" ? "" : ` (${testResultName(check.result)})`),
    )
    .join(", "),
  h("td.number", h(`b.${result === "failed" ? "bad" : ""}`, testResultName(result))),
];
