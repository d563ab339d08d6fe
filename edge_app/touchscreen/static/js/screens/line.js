// The line view: everything about the running line, without scrolling.

import { comparison, reasonTitle, remedy, showCarton, verdictBadge } from "../carton.js";
import { button, h, icon } from "../dom.js";
import { clock, count } from "../format.js";
import { t } from "../i18n.js";
import { following } from "../live.js";
import { canBeCompared, picture, pictures, taughtBesideSeen } from "../picture.js";
import { badge, chart, empty, figure } from "../widgets.js";
import { fieldName, jobName, verdictOf } from "../words.js";

const THUMBNAILS = 4;

export default () =>
  h(
    ".screen",
    h(
      ".job-strip",
      following(({ job, status }) => [job?.order, status.job], jobSummary),
      following(
        ({ status }) => [status.camera, status.plc],
        ([camera, plc]) => [health(t("Camera"), camera), health("PLC", plc)],
      ),
      following(
        (live) => clock(live.time).slice(0, 5),
        (time) => h("span.dim.nowrap.keep", time),
      ),
    ),
    h(
      ".cartons.grow",
      currentCarton(),
      following((live) => dated(live, live.rejects[0]), lastReject),
      h(
        ".thumbnails",
        Array.from({ length: THUMBNAILS }, (_, index) => following((live) => live.rejects[index], thumbnail)),
      ),
    ),
    h(
      ".figures",
      following((live) => [live.counts, live.per_minute], counts),
      h(
        ".trends",
        following(
          (live) => live.reject_rate,
          (rate) => trend(t("Rejects"), rate, 1, rateScale(rate)),
        ),
        following(
          (live) => live.print_quality,
          (quality) => trend(t("Ink"), quality, 0, 100),
        ),
        following(
          (live) => live.status.barcode_quality,
          (quality) => quality && trend(t("Barcode"), quality, 1, 4, "/4"),
        ),
      ),
    ),
  );

/** What is left on the screen after a changeover must not pass for the new job's. */
const dated = ({ status }, carton) =>
  carton && { ...carton, isEarlier: carton.job_id != null && carton.job_id !== status.job_id };

function jobSummary([order, job]) {
  if (!job) return h("span.dim.grow", t("No job"));
  const detail = (name, value) => h("span", h("span.caption", name, " "), h("span.value", value));
  return h(
    ".summary.grow",
    h("b", jobName(job)),
    order && detail(t("Order"), order),
    Object.entries(job.expected).map(([name, value]) => detail(fieldName(name), value)),
  );
}

function health(part, state) {
  if (state === "down") return badge("reject", "reject", t("{part} down", { part }));
  const [symbol, words] = {
    ok: ["pass", t("{part} OK", { part })],
    starting: ["clock", t("{part} starting", { part })],
    unused: ["pause", t("No {part}", { part })],
  }[state];
  return h("span.health", icon(symbol), words);
}

/** Verdict and picture change together, and a slow panel skips cartons rather than lag. */
function currentCarton() {
  const panel = h(
    ".current.panel",
    h(".verdict.waiting.tone-calm", h("strong", t("Waiting for a carton"))),
    h(".picture"),
  );
  let wanted = null;
  let isDrawing = false;
  async function show(carton) {
    wanted = carton;
    if (isDrawing) return;
    isDrawing = true;
    for (let shown = null; shown !== wanted; ) {
      shown = wanted;
      const view = pictures(shown);
      await view.drawn;
      panel.replaceChildren(verdict(shown), view, ...(shown.match ? [product(shown.match)] : []), facts(shown));
    }
    isDrawing = false;
  }
  return [
    panel,
    following(
      (live) => dated(live, live.carton),
      (carton) => void show(carton),
    ),
  ];
}

function verdict(carton) {
  if (carton.isEarlier) return h(".verdict.waiting.tone-calm", h("strong", t("Earlier job")));
  const { tone, symbol, word } = verdictOf(carton);
  return h(`.verdict.tone-${tone}`, icon(symbol), h("strong", word));
}

/** Words before numbers: a long row is shortened, and the label shows its numbers itself. */
function product({ cells }) {
  const isNumber = (cell) => Number(!/\p{L}/u.test(cell));
  return h(
    ".facts",
    h(
      "span.clip.excerpt",
      Object.values(cells)
        .filter(Boolean)
        .sort((a, b) => isNumber(a) - isNumber(b))
        .join(" · "),
    ),
  );
}

function facts(carton) {
  const { total } = carton.reading.timings_ms;
  return h(
    ".facts.caption",
    h("span.nowrap", carton.is_test && `${t("Test")} · `, t("Carton {id}", { id: carton.carton_id })),
    h("span.nowrap", clock(carton.time), total != null && ` · ${Math.round(total)} ms`),
  );
}

function lastReject(carton) {
  if (!carton) return h(".panel.stack", empty("pass", t("No rejects yet")));
  const [reason, ...others] = carton.reasons;
  return button(
    ".last-reject",
    () => showCarton(carton),
    h(
      ".row",
      h("span.caption.grow", `${carton.isEarlier ? t("Earlier job") : t("Last reject")} · ${clock(carton.time)}`),
      verdictBadge(carton),
    ),
    reason && h(".row", h("h2.grow", reasonTitle(reason)), others.length > 0 && h("span.disc", `+${others.length}`)),
    reason && !reason.field && canBeCompared(carton, reason)
      ? taughtBesideSeen(carton, reason)
      : picture(carton, { field: reason?.field, longSide: 800 }),
    reason && [comparison(reason), remedy(reason)],
  );
}

function thumbnail(carton) {
  if (!carton) return h(".thumbnail");
  const { tone, symbol, word } = verdictOf(carton);
  const label = `${word} ${clock(carton.time)}`;
  return button(
    ".thumbnail",
    () => showCarton(carton),
    { "aria-label": label },
    picture(carton, { longSide: 240 }),
    badge(tone, symbol),
  );
}

const counts = ([tally, perMinute]) =>
  h(
    ".counts.panel",
    figure(t("Passed"), count(tally.passed)),
    figure(t("Rejected"), count(tally.wrong + tally.unreadable)),
    figure(t("Not inspected"), count(tally.not_inspected)),
    figure(t("Per min"), perMinute),
  );

/** A job's first few cartons give wild rates, which must not flatten the rest. */
const rateScale = ({ points, limit }) => 1.4 * Math.max(2 * limit, ...points.slice(points.length / 3));

function trend(name, { points, limit, warning }, decimals, top, unit = "%") {
  return h(
    `.trend.panel.${warning ? "warn" : ""}`,
    h(
      ".row",
      h("span.caption", name),
      h("b", warning && icon("warning"), points.length ? `${points.at(-1).toFixed(decimals)}${unit}` : "—"),
    ),
    chart(points, top, limit),
  );
}
