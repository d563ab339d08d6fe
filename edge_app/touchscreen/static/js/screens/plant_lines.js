// Every line at a glance, and the plant's own alarm: a serial that passed more than once.

import { post } from "../api.js";
import { confirm } from "../dialogs.js";
import { button, h, icon } from "../dom.js";
import { count, moment } from "../format.js";
import { say, t } from "../i18n.js";
import { following, live } from "../live.js";
import { alarmWords } from "../notices.js";
import { allowed } from "../session.js";
import { badge, empty, figure, scroller, table } from "../widgets.js";
import { jobName } from "../words.js";

const MOST_REPEATS = 100;

const stateBadge = (state) =>
  ({
    ready: () => badge("calm", "pass", t("Ready")),
    starting: () => badge("calm", "clock", t("Starting")),
    shutting_down: () => badge("calm", "pause", t("Shutting down")),
    not_ready: () => badge("task", "pause", t("Not ready")),
    stopped: () => badge("reject", "reject", t("Line stopped")),
    fault: () => badge("fault", "fault", t("FAULT")),
    bypass: () => badge("fault", "fault", t("Bypass")),
    offline: () => badge("warning", "warning", t("Silent")),
  })[state]();

const isSilent = (line) => line.silent_s != null || line.state.state === "offline";

function silence(seconds) {
  if (seconds < 120) return t("Last heard {count} s ago", { count: seconds });
  if (seconds < 7200) return t("Last heard {count} min ago", { count: Math.floor(seconds / 60) });
  return t("Last heard {count} h ago", { count: Math.floor(seconds / 3600) });
}

/** What a silent line last said is not shown, as it may no longer be true. */
function doing(line) {
  if (isSilent(line)) return h("p.warn", line.silent_s ? silence(line.silent_s) : t("The station is not running"));
  const { job, order, hold, alarms } = line.state;
  const titles = alarms.map((alarm) => alarmWords()[alarm.code][0]);
  return [
    h("p", job ? [jobName(job), order].filter(Boolean).join(" · ") : t("No job")),
    titles.length ? h("p.caption.bad", titles.join(" · ")) : hold && h("p.caption", say(hold.message)),
  ];
}

const card = (line) =>
  h(
    ".panel.lines",
    h(".row", h("h2.grow", line.state.station), stateBadge(isSilent(line) ? "offline" : line.state.state)),
    doing(line),
    h(
      ".counts",
      figure(t("Per min"), isSilent(line) ? "—" : line.state.per_minute),
      figure(t("Last hour"), count(line.cartons)),
      figure(t("Rejects"), line.cartons ? `${((100 * line.rejects) / line.cartons).toFixed(1)}%` : "—"),
    ),
  );

const byName = (a, b) => a.state.station.localeCompare(b.state.station, "en", { numeric: true });

export const lines = () =>
  h(
    ".screen",
    scroller(
      following(
        (plant) => plant.lines.toSorted(byName),
        (all) => (all.length ? h(".plant", all.map(card)) : empty("line", t("No line has reported yet"))),
      ),
    ),
  );

/** Only those that were listed are acknowledged, whatever has come since. */
async function showRepeats() {
  const { repeats } = live;
  const where = (each) => h("p", `${each.station} · ${t("Record")} ${each.record_id} · ${moment(each.time)}`);
  const rows = repeats.map((each) => [[h("p.value", each.serial), h("p.caption", each.scope)], each.passes.map(where)]);
  const isSeen = await confirm(t("Serials that passed twice"), table(null, rows), t("Acknowledge"));
  if (isSeen && (await allowed("review"))) await post("/repeats/acknowledge", { keys: repeats.map(({ key }) => key) });
}

const bar = (tone, symbol, title, advice, ...more) =>
  h(
    `.banner.tone-${tone}`,
    h(".row.notice", icon(symbol), h(".lines.grow", h("b", title), advice && h("span.advice", advice))),
    more,
  );

export const banner = () =>
  following(
    (plant) => [plant.repeats.length, plant.lines.filter(isSilent).length, plant.lines.length],
    ([repeats, silent, total]) => {
      if (repeats) {
        const title = `${t("Serials that passed twice")}: ${repeats}${repeats === MOST_REPEATS ? "+" : ""}`;
        const open = button(".act", showRepeats, t("Open"));
        return bar("reject.flashing", "reject", title, t("Hold these cartons, and check the printers"), open);
      }
      if (!silent) return bar("calm", "pass", t("Lines that report: {total}", { total }));
      const title = t("Silent lines: {silent} of {total}", { silent, total });
      return bar("warning", "warning", title, t("Their latest cartons may be missing here"));
    },
  );
