// The PLC's registers as they are now, named as in the register map.

import { get, post } from "../api.js";
import { choose, confirm } from "../dialogs.js";
import { button, h, region, whileShown } from "../dom.js";
import { stored, t } from "../i18n.js";
import { askReason } from "../keyboard.js";
import { live } from "../live.js";
import { empty, figure, screen, table } from "../widgets.js";

const PAUSE_MS = 300;

const words = (entries, first = 0) =>
  table(
    null,
    entries.map(([name, value], index) => [
      h("td.dim.nowrap", first + index),
      h("td.nowrap", name),
      h("td.number.value", value),
    ]),
  );

const flags = (bits) =>
  h(
    ".bits",
    Object.entries(bits).map(([name, isSet]) => h(`span.${isSet ? "set" : ""}`, name)),
  );

function registers({ from_plc, to_plc, plc_bits, station_bits }) {
  if (!Object.keys(from_plc).length) return empty("plc", t("This station runs without a PLC"));
  if (live?.status.plc === "down") return empty("plc", t("PLC link lost"), t("Check the cable to the PLC"));
  const sent = Object.entries(to_plc);
  const half = Math.ceil(sent.length / 2);
  return h(
    ".split.registers.grow",
    h(".panel.lines", h("h3", t("PLC to station")), words(Object.entries(from_plc)), flags(plc_bits)),
    h(
      ".panel.lines",
      h("h3", t("Station to PLC")),
      h(".halves", words(sent.slice(0, half)), words(sent.slice(half), half)),
      flags(station_bits),
    ),
  );
}

async function bypass() {
  const minutes = await choose(
    t("Bypass for how long?"),
    [5, 15, 30, 60].map((value) => ({ value, label: t("{value} min", { value }) })),
  );
  const why =
    minutes && (await askReason(t("Bypass"), [stored("Camera under repair"), stored("Cartons are checked by eye")]));
  const warning = t("Every carton passes uninspected, and is recorded as such.");
  if (why && (await confirm(t("Start the bypass?"), warning, t("Start bypass"), ".danger")))
    await post("/bypass/start", { minutes, why });
}

export default function plc() {
  let link = null;
  const milliseconds = (value) => (value == null ? "—" : `${Math.round(value)} ms`);
  const blocks = region(".stack.grow", () => link && registers(link));
  const timing = region(
    ".row.timing",
    () =>
      link && [
        figure(t("Deadline"), milliseconds(link.deadline_ms)),
        figure(t("Verdict time, p99"), milliseconds(link.latency_p99_ms)),
      ],
  );
  const page = screen(t("PLC link"), h(".row.timing", timing, button("", bypass, t("Bypass…"))), blocks);
  whileShown(page, PAUSE_MS, async () => {
    link = await get("/plc").catch(() => null);
    blocks.redraw();
    timing.redraw();
  });
  return page;
}
