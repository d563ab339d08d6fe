// Everything that needs saying about the line, the most pressing first, each with what to do.

import { post } from "./api.js";
import { confirm } from "./dialogs.js";
import { moment } from "./format.js";
import { say, stored, t } from "./i18n.js";
import { askReason } from "./keyboard.js";
import { live } from "./live.js";
import { allowed, stepIn } from "./session.js";
import { reasonName } from "./words.js";

export const alarmWords = () => ({
  camera: [t("Camera fault"), t("Check the camera's cable and power")],
  reader: [t("Reader fault"), t("It restarts by itself. If it recurs, call an engineer")],
  storage: [t("Records cannot be saved"), t("Call an engineer to check the disk")],
  plc: [t("PLC link lost"), t("Check the cable to the PLC")],
  disk_low: [t("Disk nearly full"), t("Call an engineer to free disk space")],
  overload: [t("Overload"), t("Slow the line or space the cartons")],
  late: [t("Verdict too late"), t("Slow the line or space the cartons")],
  missed_trigger: [t("Missed trigger"), t("Check the photo-eye and the PLC link")],
  no_image: [t("No picture"), t("Check the camera's cable and power")],
  spare_frame: [t("Picture without a carton"), t("Check the trigger wire for noise")],
  carton_lost: [t("Carton lost"), t("Find the carton and present it again")],
  clock: [t("The clock has jumped"), t("Set the clock, then confirm it")],
  job: [t("The job could not be loaded"), t("Check the recipe, then start the job again")],
  catalog: [t("Catalog refused"), t("Correct the table, then load it again")],
  recipe: [t("A recipe cannot be loaded"), t("Correct the recipe, then load it again")],
  set_up: [t("A recipe or calibration was lost"), t("Have it checked, then confirm")],
  export: [t("Export failed"), t("Call an engineer to check the export folder")],
  plant_database: [t("Plant database unreachable"), t("Records wait here. Call an engineer to check the network")],
  mqtt: [t("MQTT broker unreachable"), t("Records wait here. Call an engineer to check the network")],
  barcode_quality: [t("Barcode quality is falling"), t("Clean the print head before it causes rejects")],
  gpu: [t("The GPU is not in use"), t("Reading is slower. Call an engineer")],
  stop: [t("Line stopped"), t("Fix the cause, then reset")],
});

export const stopWords = () => ({
  rejects_in_a_row: t("Too many rejects in a row. Check the printer"),
  differs_from_job: t("The rejects all differ from the job in the same way. Check the job"),
  reject_failed: t("A reject was not removed. Find it and check the rejector"),
  reject_unconfirmed: t("A reject was not confirmed. Find it and check the rejector"),
  bad_carton_at_exit: t("A bad carton reached the exit. Find it and check the rejector"),
  bin_full: t("The reject bin is full. Empty it"),
  test_failed: t("The challenge test failed. Hold all cartons since the last good test"),
  air_low: t("Air pressure is low. Restore it"),
});

const open = (label, screen) => ({ label, screen });
const editWords = () => [t("A recipe's file was edited"), t("Have quality approve or undo the edit")];
const holdNotices = () => ({
  starting: { tone: "calm", title: t("Starting"), advice: t("Warming up and testing itself") },
  job_change: { tone: "calm", title: t("Changing the job") },
  shutting_down: { tone: "calm", title: t("Shutting down") },
  disabled: { tone: "warning", title: t("Not enabled"), advice: t("Enable inspection at the PLC") },
  no_job: {
    title: t("No job"),
    advice: t("Start a job to inspect cartons"),
    action: open(t("Change over"), "changeover"),
  },
  recipe: {
    tone: "warning",
    title: t("A recipe cannot be loaded"),
    advice: t("Correct the recipe, then load it again"),
  },
  set_up: { tone: "warning", title: t("A recipe or calibration was lost"), advice: t("Have it checked, then confirm") },
  test_cartons: {
    title: t("Challenge test"),
    advice: t("Say where the test cartons went"),
    action: open(t("Open"), "challenge"),
  },
  unchecked_text: {
    title: t("Text is not checked"),
    advice: t("The line waits for your signature"),
    action: open(t("Open"), "job"),
  },
  line_clearance: {
    title: t("Line clearance needed"),
    advice: t("The line waits for your signature"),
    action: open(t("Open"), "job"),
  },
  first_carton: {
    title: t("Check the first carton"),
    advice: t("The line waits for your signature"),
    action: open(t("Open"), "job"),
  },
});

function alarmNotice(alarm, { stop, edited_recipes }) {
  const isEdit = alarm.code === "set_up" && edited_recipes.length > 0 && alarm.message_id.startsWith("The file of");
  const [title, advice] = isEdit ? editWords() : (alarmWords()[alarm.code] ?? [say(alarm.message)]);
  const cause = alarm.code === "stop" &&
    stop?.reason && { title: `${title} · ${reasonName(stop.reason)}`, advice: t(stop.remedy) };
  const mend = {
    stop: { label: t("Reset"), name: "reset" },
    clock: { label: t("Confirm"), name: "clock" },
    recipe: { label: t("Load again"), name: "reload" },
    set_up: isEdit ? open(t("Open"), "recipes") : { label: t("Confirm"), name: "reload", message: alarm.message },
  }[alarm.code];
  return {
    tone: alarm.active ? "reject" : "warning",
    symbol: alarm.active ? "reject" : "warning",
    title,
    advice: (alarm.code === "stop" && stopWords()[stop?.cause]) || advice,
    ...cause,
    detail: `${moment(alarm.since)} · ${say(alarm.message)}`,
    flashing: !alarm.acknowledged,
    action: alarm.acknowledged ? mend : { label: t("Acknowledge"), name: "acknowledge", code: alarm.code },
  };
}

function* noticesOf({ status, test_failed, print_quality }) {
  const urgency = (alarm) => (alarm.acknowledged ? 0 : 2) + (alarm.active ? 1 : 0);
  for (const alarm of [...status.alarms].sort((a, b) => urgency(b) - urgency(a))) yield alarmNotice(alarm, status);
  if (status.bypass) {
    const advice = t("Nothing is inspected for {minutes} more min", {
      minutes: Math.ceil(status.bypass.seconds_left / 60),
    });
    const detail = `${status.bypass.who}: ${t(status.bypass.why)}`;
    yield {
      tone: "fault",
      symbol: "fault",
      title: t("Bypass"),
      advice,
      detail,
      action: { label: t("End bypass"), name: "endBypass" },
    };
  }
  if (status.edited_recipes.length > 0) {
    const [title, advice] = editWords();
    yield {
      tone: "warning",
      symbol: "warning",
      title,
      advice,
      detail: status.edited_recipes.join(", "),
      action: open(t("Open"), "recipes"),
    };
  }
  if (status.hold && !(status.hold.code === "set_up" && status.edited_recipes.length > 0)) {
    const known = holdNotices()[status.hold.code] ?? {
      tone: "warning",
      title: t("Not ready"),
      advice: say(status.hold.message),
    };
    yield { tone: "task", symbol: "pause", ...known };
  }
  const test = open(t("Open"), "challenge");
  if (status.test_mode) {
    yield {
      tone: "task",
      symbol: "test",
      title: t("Challenge test"),
      advice: t("Cartons are not counted as production"),
      action: test,
    };
  } else if (test_failed) {
    yield {
      tone: "reject",
      symbol: "reject",
      title: t("Test failed"),
      advice: t("Hold all cartons since the last good test"),
      action: test,
    };
  }
  if (print_quality.warning) {
    yield {
      tone: "warning",
      symbol: "warning",
      title: t("Print is fading"),
      advice: t("Change the ribbon or ink before it causes rejects"),
    };
  }
  if (status.ready && !status.test_mode && !status.bypass) {
    const due = status.test_due && { advice: t("A challenge test is due"), action: test };
    yield { tone: "calm", symbol: "pass", title: t("Ready"), advice: t("Inspecting every carton"), ...due };
  }
}

export const notices = (view) => [...noticesOf(view)];

const ACTIONS = {
  acknowledge: async ({ code }) => (await allowed("acknowledge")) && post("/alarms/acknowledge", { code }),
  endBypass: async () => (await allowed("acknowledge")) && post("/bypass/end"),
  clock: () =>
    stepIn("release", async () => {
      if (await confirm(t("Is the station's time right?"), moment(live.time), t("Confirm")))
        await post("/clock/confirm");
    }),
  reload: ({ message }) =>
    stepIn("release", async () => {
      if (!message || (await confirm(t("Go on with what is there now?"), say(message), t("Confirm"))))
        await post("/recipes/reload");
    }),
  reset: () =>
    stepIn(live.status.stop?.cause === "test_failed" ? "review" : "release", async () => {
      const usual = [
        stored("Printer repaired"),
        stored("Job corrected"),
        stored("Rejector checked"),
        stored("Cartons found and removed"),
      ];
      const why = await askReason(t("Reset the line stop"), usual);
      if (why) await post("/stop/reset", { why });
    }),
};

export const carryOut = (action) =>
  action.screen ? location.assign(`#${action.screen}`) : ACTIONS[action.name](action);
