// The running job, and the signatures that it waits for.

import { get, post } from "../api.js";
import { choose, confirm } from "../dialogs.js";
import { button, h, icon } from "../dom.js";
import { minute } from "../format.js";
import { stored, t } from "../i18n.js";
import { askReason } from "../keyboard.js";
import { following, live } from "../live.js";
import { cameraNames, pictures, recipePicture } from "../picture.js";
import { allowed, sign } from "../session.js";
import { disc, empty, screen, scroller, table, toggle, twoLines } from "../widgets.js";
import { dateOrderNames, fieldName, jobName, person, recipesOf } from "../words.js";

export default () =>
  following(
    ({ job, first_carton, status }) => ({
      job,
      first_carton,
      testDue: status.test_due,
      hold: status.hold?.code,
      unchecked: { job_id: status.job_id, texts: status.unchecked },
    }),
    (state) => {
      if (Object.keys(state.unchecked.texts).length) return uncheckedTexts(state);
      return !state.job ? noJob() : state.first_carton ? firstCarton(state) : runningJob(state);
    },
  );

const changeOver = (kind) => button(kind, () => location.assign("#changeover"), t("Change over"));

const noJob = () =>
  empty("job", t("No job"), t("Pick a recipe and an order, or key in the expected values."), changeOver(".primary"));

function uncheckedTexts({ job, unchecked }) {
  const stands = !unchecked.job_id || job?.number;
  const list = () => [
    h("p.warn", t("Neither the job nor the catalog gives this text, so any words would pass.")),
    table(
      [t("Recipe"), t("Fields")],
      Object.entries(unchecked.texts).map(([recipe, names]) => [recipe, names.map(fieldName).join(", ")]),
    ),
    stands && h("p", t("Accepting it also holds for later jobs that the PLC loads.")),
  ];
  const accept = async () =>
    (await sign("operate", t("Run with this text unchecked?"), list)) && post("/job/accept-unchecked", unchecked);
  return screen(
    t("Text is not checked"),
    null,
    h(".panel.stack.grow", scroller(h(".stack", list()))),
    h(".actions", button("", accept, t("Run without the check")), h(".grow"), changeOver(".primary")),
  );
}

export const jobTable = ({ recipe, any_layout, views, count, expected }, order) =>
  table(
    null,
    [
      ...(views
        ? [...new Set([...cameraNames(), ...Object.keys(views)])].map((camera) => [
            camera,
            views[camera]?.join(" + ") ?? h("span.warn", t("Not used")),
          ])
        : [[t("Recipe"), jobName({ recipe, any_layout })]]),
      ...(count ? [[t("Packs in view"), count]] : []),
      ...(any_layout
        ? [[t("Every label must show"), any_layout.require.map((name) => fieldName(name)).join(", ")]]
        : []),
      ...(any_layout?.date_order ? [[t("Order of dates"), dateOrderNames()[any_layout.date_order]]] : []),
      ...(order ? [[t("Order"), order]] : []),
      ...Object.entries(expected).map(([name, value]) => [fieldName(name), value]),
    ].map(([name, value]) => [h("span.dim", name), h("span.value", value)]),
  );

function runningJob({ job, testDue, hold }) {
  const { line_cleared, first_carton_approved } = job.steps;
  const needsSigning = ["screen", "token"].includes(job.origin) || hold === "line_clearance" || line_cleared;
  const signed = (step, otherwise) =>
    step ? `${step.who} · ${minute(step.time)}` : needsSigning ? otherwise : t("Not asked for");
  const step = (number, isDone, name, detail, action) =>
    h(
      ".step",
      { "aria-current": action ? "step" : null },
      disc(isDone ? icon("check") : number),
      twoLines(name, detail),
      action,
    );
  const toClear = needsSigning && !line_cleared;
  return screen(
    t("Job"),
    h("span.dim", t("Started by {who}, {time}", { who: person(job.who), time: minute(job.time) })),
    h(
      ".split.grow",
      h(
        ".panel.stack",
        recipesOf(job.job).slice(0, 1).map(recipePicture),
        h(".stack.details", scroller(jobTable(job.job, job.order))),
      ),
      h(
        ".panel.lines.sign-offs",
        step(
          1,
          line_cleared,
          t("Line clearance"),
          signed(line_cleared, t("Not signed yet")),
          toClear && button(".primary", () => signClearance(job), t("Sign")),
        ),
        step(
          2,
          first_carton_approved,
          t("First carton"),
          signed(first_carton_approved, t("The line stops after the first good one")),
        ),
        step(
          3,
          needsSigning && !testDue,
          t("Challenge test"),
          testDue ? t("A challenge test is due") : t("Not due"),
          testDue && first_carton_approved && button(".primary", () => location.assign("#challenge"), t("Open")),
        ),
      ),
    ),
    h(
      ".actions",
      button("", () => endJob(job), t("End job")),
      live.status.simulated && button("", () => setPrinter(job), t("Printer (demo)")),
      h(".grow"),
      changeOver(toClear ? "" : ".primary"),
    ),
  );
}

/** The demo's printer, like a real one, knows nothing of the job until somebody sets it. */
async function setPrinter({ job }) {
  if (!(await allowed("operate"))) return;
  const { orders } = await get("/choices");
  const option = (label, { recipe, views, expected }) => ({
    label,
    detail: [jobName({ recipe, views }), ...Object.values(expected)].join(" · "),
    value: { recipe, views, expected },
  });
  const options = [
    ...(recipesOf(job).length ? [option(t("This job"), job)] : []),
    ...orders.map((each) => option(each.order, each)),
  ];
  const chosen = await choose(t("What is the printer to print?"), options);
  if (chosen) await post("/job/printer", chosen);
}

async function signClearance(job) {
  const checks = [
    t("The last job's labels and cartons are off the line"),
    t("The printer holds this job's layout and data"),
    t("The reject bin is empty and closed"),
  ];
  const done = new Set();
  const checklist = (redraw) =>
    h(
      ".checklist",
      checks.map((check) =>
        toggle(
          done.has(check),
          () => {
            if (!done.delete(check)) done.add(check);
            redraw();
          },
          check,
        ),
      ),
    );
  const inDemo = live.status.simulated && h("p.dim", t("In the demo, set the printer with the button under the job."));
  if (
    await sign(
      "operate",
      t("Line clearance"),
      (redraw) => [checklist(redraw), inDemo],
      () => done.size === checks.length,
    )
  ) {
    await post("/job/line-clearance", { job_id: job.id });
  }
}

async function endJob(job) {
  if (!(await allowed("operate"))) return;
  const content = [jobTable(job.job, job.order), h("p", t("No carton passes until the next job starts."))];
  if (await confirm(t("End the job?"), content, t("End job"), ".danger")) await post("/job/end", { job_id: job.id });
}

/** What the label shows beside what the job asks for. What the job leaves open is for the eye to check. */
function againstTheJob({ fields, barcodes }, { job: { expected }, order }) {
  const inBarcode = (name) => barcodes.map(({ text }) => text.split(name)[1]?.split("(")[0]).find(Boolean);
  const row = (name) => [
    h("th", fieldName(name)),
    h("span.value", fields[name]?.value ?? inBarcode(name) ?? "—"),
    name in expected ? h("span.value", expected[name]) : h("span.dim", t("Any")),
  ];
  const names = new Set([...Object.keys(expected), ...Object.keys(fields)]);
  return table(["", t("On the label"), order ? t("Order {order}", { order }) : t("Keyed in")], [...names].map(row));
}

function firstCarton({ job, first_carton: carton }) {
  async function approve() {
    if (!(await sign("operate", t("First carton"), () => againstTheJob(carton.reading, job)))) return;
    await post("/job/first-carton", { job_id: job.id, record_id: carton.id });
    location.assign("#line");
  }
  async function refuse() {
    if (!(await allowed("operate"))) return;
    const why = await askReason(t("What is wrong with it?"), [
      stored("The data is wrong"),
      stored("The print is faulty"),
      stored("The job was set up wrongly"),
    ]);
    let isFetched = false;
    const fetchIt = (redraw) => [
      h("p", t("It passed, so it has gone on down the line. Fetch it now.")),
      h(
        ".checklist",
        toggle(
          isFetched,
          () => {
            isFetched = !isFetched;
            redraw();
          },
          t("Carton {id} is off the line", { id: carton.carton_id }),
        ),
      ),
    ];
    if (!(why && (await sign("operate", t("End the job?"), fetchIt, () => isFetched)))) return;
    await post("/job/first-carton/refuse", { job_id: job.id, record_id: carton.id, why });
  }
  return screen(
    t("Check the first carton"),
    h("span.dim", job.order ? t("Compare it with the order") : t("Compare it with your paperwork")),
    h(
      ".split.grow",
      pictures(carton, { longSide: 1400 }),
      h(".panel.stack", h("h2.clip.keep", jobName(job.job)), scroller(againstTheJob(carton.reading, job))),
    ),
    h(
      ".actions",
      button("", refuse, t("It is wrong: end the job")),
      h(".grow"),
      button(".primary", approve, icon("check"), t("Approve")),
    ),
  );
}
