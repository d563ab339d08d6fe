// The running job, and the signatures that it waits for.

import { post } from "../api.js";
import { valuesTable } from "../carton.js";
import { cancel, confirm, dialog } from "../dialogs.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { minute } from "../format.js";
import { t } from "../i18n.js";
import { following } from "../live.js";
import { picture, recipePicture } from "../picture.js";
import { allowed } from "../session.js";
import { disc, empty, screen, scroller, table, toggle, twoLines } from "../widgets.js";
import { fieldName } from "../words.js";

export default () =>
  following(
    ({ job, first_carton, status }) => ({ job, first_carton, testDue: status.test_due, hold: status.hold?.code }),
    (state) => (!state.job ? noJob() : state.first_carton ? firstCarton(state) : runningJob(state)),
  );

const changeOver = (kind) => button(kind, () => location.assign("#changeover"), t("Change over"));

const noJob = () => empty("job", t("No job"), t("Pick a recipe and an order, or key in the expected values."), changeOver(".primary"));

export const jobTable = ({ recipe, expected }, order) =>
  table(null, [
    [t("Recipe"), recipe ?? t("Any taught label")],
    ...(order ? [[t("Order"), order]] : []),
    ...Object.entries(expected).map(([name, value]) => [fieldName(name), value]),
  ].map(([name, value]) => [h("span.dim", name), h("span.value", value)]));

function runningJob({ job, testDue, hold }) {
  const { line_cleared, first_carton_approved } = job.steps;
  const needsSigning = job.origin === "screen" || hold === "line_clearance" || line_cleared;
  const signed = (step, otherwise) => (step ? `${step.who} · ${minute(step.time)}` : needsSigning ? otherwise : t("Not asked for"));
  const step = (number, isDone, name, detail, action) =>
    h(".step", { "aria-current": action ? "step" : null }, disc(isDone ? icon("check") : number), twoLines(name, detail), action);
  const toClear = needsSigning && !line_cleared;
  return screen(
    t("Job"),
    h("span.dim", t("Started by {who}, {time}", { who: job.who, time: minute(job.time) })),
    h(".split.grow",
      h(".panel.stack", job.job.recipe && recipePicture(job.job.recipe), h(".stack.details", scroller(jobTable(job.job, job.order)))),
      h(".panel.lines.sign-offs",
        step(1, line_cleared, t("Line clearance"), signed(line_cleared, t("Not signed yet")),
          toClear && button(".primary", () => signClearance(job), t("Sign"))),
        step(2, first_carton_approved, t("First carton"), signed(first_carton_approved, t("The line stops after the first good one"))),
        step(3, needsSigning && !testDue, t("Challenge test"), testDue ? t("A challenge test is due") : t("Not due"),
          testDue && first_carton_approved && button(".primary", () => location.assign("#challenge"), t("Open"))))),
    h(".actions", button("", endJob, t("End job")), h(".grow"), changeOver(toClear ? "" : ".primary")),
  );
}

async function signClearance(job) {
  if (!(await allowed("operate"))) return;
  const checks = [
    t("The last job's labels and cartons are off the line"),
    t("The printer holds this job's layout and data"),
    t("The reject bin is empty and closed"),
  ];
  const done = new Set();
  const isSigned = await dialog("", (close) => {
    const tick = (check) => () => {
      if (!done.delete(check)) done.add(check);
      list.redraw();
    };
    const list = region(".slot", () => [
      h(".checklist", checks.map((check) => toggle(done.has(check), tick(check), check))),
      h(".actions", cancel(close), button(".primary", () => close(true), enabledIf(done.size === checks.length), t("Sign"))),
    ]);
    return [h("h1", t("Line clearance")), list];
  });
  if (isSigned) await post("/job/line-clearance", { job_id: job.id });
}

async function endJob() {
  if (!(await allowed("operate"))) return;
  if (await confirm(t("End the job?"), t("No carton passes until the next job starts."), t("End job"), ".danger")) await post("/job/end");
}

function firstCarton({ job, first_carton: carton }) {
  async function approve() {
    if (!(await allowed("operate"))) return;
    await post("/job/first-carton", { job_id: job.id, record_id: carton.id });
    location.assign("#line");
  }
  return screen(
    t("Check the first carton"),
    h("span.dim", t("Compare it with the order")),
    h(".split.aside.grow", picture(carton, { longSide: 1400 }), h(".panel.stack", scroller(valuesTable(carton.reading)))),
    h(".actions", button("", endJob, t("It is wrong: end the job")), h(".grow"), button(".primary", approve, icon("check"), t("Approve"))),
  );
}
