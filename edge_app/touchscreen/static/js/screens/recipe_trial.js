// The way into service: what changes, what the replay found, and the signature.

import { get, NO_ANSWER, post } from "../api.js";
import { card, showCarton } from "../carton.js";
import { changeList } from "../changes.js";
import { tell } from "../dialogs.js";
import { button, h, icon } from "../dom.js";
import { say, stored, t } from "../i18n.js";
import { askReason } from "../keyboard.js";
import { session } from "../session.js";
import { badge, keptScroller, toggle } from "../widgets.js";
import { defectName, differenceName, fieldName } from "../words.js";
import { primary } from "./draft.js";

const MOST_CARDS = 12;
const ESCAPES = ["escape", "wrong_value", "unproved"];

export function tryOut(draft) {
  // Only this is drawn again, or a tap on Cancel could land on a button that has gone.
  const progress = h("span", t("Replaying stored cartons…"));
  let isCancelled = false;
  async function showProgress() {
    const [done, total] = await get(`/teach/${draft.state.key}/progress`);
    if (total) progress.textContent = t("Proving what it catches: {done} of {total}", { done, total });
  }
  function cancel() {
    isCancelled = true;
    return post(`/teach/${draft.state.key}/cancel`);
  }
  async function task() {
    const watch = setInterval(() => showProgress().catch(() => {}), 700);
    const cartons = await draft
      .send("trial", draft.design())
      .catch((error) => (isCancelled ? null : Promise.reject(error)))
      .finally(() => clearInterval(watch));
    if (isCancelled) return {};
    draft.trial = { cartons, ...(await get(`/teach/${draft.state.key}/assessment`)), isAccepted: false };
    return { page: "trial" };
  }
  return draft.working(progress, task, cancel);
}

function trialCard(trial, index) {
  const { difference } = trial;
  const mark =
    index === 0
      ? badge("calm", "teach", t("Taught"))
      : difference && badge(ESCAPES.includes(difference) ? "warning" : "task", "info", differenceName(difference));
  return card(trial, () => showCarton(trial), mark);
}

const missLine = ({ defect, part, place, picture, is_new: isNew }) =>
  h(
    ".miss",
    h(
      `p.${isNew ? "warn" : ""}`,
      t("{defect} in {place} would pass", {
        defect: defectName(defect),
        place: part === "field" ? fieldName(place.en) : say(place),
      }),
    ),
    h("img", { src: picture, alt: "" }),
  );

const proofPanel = ({ counts: { spoiled, missed }, misses }) =>
  h(
    ".panel.lines",
    h(
      "h3",
      spoiled
        ? t("It catches {caught} of {spoiled} painted defects", { caught: spoiled - missed, spoiled })
        : t("Nothing is proved: it passes none of its good pictures"),
    ),
    misses.map(missLine),
  );

function replayPanel({ counts, spoiled_escapes: escapes }) {
  return h(
    ".panel.lines",
    h("h3", t("Replayed: {stored} stored and {spoiled} spoiled cartons", counts)),
    h(
      `p.row.${counts.new_escapes ? "warn" : ""}`,
      icon(counts.new_escapes ? "warning" : "pass"),
      counts.new_escapes ? `${t("New escapes")}: ${counts.new_escapes}` : t("No new escape"),
    ),
    escapes.map(missLine),
    counts.new_false_rejects > 0 && h("p", `${t("New false rejects")}: ${counts.new_false_rejects}`),
  );
}

export function trialPage(draft) {
  const {
    trial,
    state: { name, opened, edits },
  } = draft;
  const { cartons, changes, objections, warnings, needs_consent: mustAccept } = trial;
  const isSame = opened && !changes.length;
  async function approve() {
    const isWidened = edits.some(({ op }) => op === "widen");
    const usual = opened
      ? [
          isWidened ? stored("Good cartons were rejected") : stored("Rules changed"),
          stored("The layout has changed"),
          stored("The last change was wrong"),
        ]
      : [stored("New label"), stored("The layout has changed"), stored("Rules changed")];
    const why = await askReason(t("Approve {name} as {who}", { name, who: session.user.name }), usual);
    if (!why) return;
    let version;
    try {
      await draft.working(t("Saving…"), async () => {
        ({ version } = await draft.send("approval", { design: draft.design(), why, accept_losses: trial.isAccepted }));
        draft.reset();
      });
    } catch (error) {
      if (error.message !== NO_ANSWER) throw error;
      tell(t(NO_ANSWER), h("p", t("The recipe may have been saved. Approve it again: that saves it only once.")));
      return;
    }
    tell(t("Recipe approved"), h("p", t("{name}, version {version}", { name, version })));
    if (!opened) location.assign("#job");
  }
  const flip = () => {
    trial.isAccepted = !trial.isAccepted;
    draft.update();
  };
  return [
    h(
      ".split.grow",
      h(
        ".stack",
        keptScroller(
          "findings",
          h(
            ".stack",
            objections.map((each) => h(".panel.lines", h("b.bad", t("It cannot be approved")), h("p", say(each)))),
            warnings.map((each) => h("p.panel.warn", say(each))),
            changes.some((change) => change.is_loss)
              ? [changeList(changes), replayPanel(trial)]
              : [replayPanel(trial), changeList(changes)],
            proofPanel(trial),
          ),
        ),
      ),
      h(".stack", keptScroller("cartons", h(".gallery", cartons.slice(0, MOST_CARDS).map(trialCard)))),
    ),
    h(
      ".actions",
      button("", () => draft.update({ page: "parts" }), t("Back")),
      h(".grow"),
      mustAccept && toggle(trial.isAccepted, flip, t("I accept what is listed")),
      primary(approve, t("Approve"), !isSame && !objections.length && (trial.isAccepted || !mustAccept)),
    ),
  ];
}
