// Picking a value on the photo, naming it and settling its format.

import { Refusal, post } from "../api.js";
import { cancel, choose, dialog, optionsOf } from "../dialogs.js";
import { button, enabledIf, h, region, svg } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../keyboard.js";
import { scroller } from "../widgets.js";
import { fieldName, fieldNames, typeNames } from "../words.js";

export const describeFormat = ({ type, pattern, shapes }) => `${typeNames()[type]} ${pattern ?? shapes.join(" / ")}`.trim();

const CANDIDATES = 3;

/** A gloved finger may miss, so a tap gives the nearest word of each of the nearest lines. */
export function flatPicture(photo, chosen, onTap) {
  const rectangle = (kind, [left, top, right, bottom], text) =>
    svg("rect", { class: kind, "aria-label": text, x: left - 4, y: top - 4, width: right - left + 8, height: bottom - top + 8, rx: 4 });
  const words = photo.lines.flatMap((line) => line.map((word, index) => ({ ...word, line, index })));
  function tap(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
    const distance = ({ box: [left, top, right, bottom] }) => Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    const byDistance = [...words].sort((a, b) => distance(a) - distance(b));
    onTap(byDistance.filter((word) => word === byDistance.find((other) => other.line === word.line)).slice(0, CANDIDATES));
  }
  const drawing = svg(
    "svg",
    { class: "flat", viewBox: `0 0 ${photo.width} ${photo.height}`, onclick: tap },
    svg("image", { href: photo.picture, width: photo.width, height: photo.height }),
    words.map((word) => rectangle("word", word.box, word.text)),
    chosen.map((box) => rectangle("chosen", box)),
  );
  return h(".picture", drawing);
}

/** The tapped word, which can be extended along its line, trimmed, or retyped. */
function askText(candidates) {
  let line = candidates[0].line;
  let [first, last] = [candidates[0].index, candidates[0].index];
  const joined = () => line.slice(first, last + 1).map((word) => (word.after_space ? " " : "") + word.text).join("").trim();
  let text = joined();
  return dialog(".wide", (close) => {
    const set = (changed) => {
      text = changed?.trim() || text;
      body.redraw();
    };
    const pick = (at) => () => {
      if (at === first && at < last) first += 1;
      else if (at === last && at > first) last -= 1;
      else [first, last] = [Math.min(first, at), Math.max(last, at)];
      set(joined());
    };
    const moveTo = (word) => () => {
      [line, first, last] = [word.line, word.index, word.index];
      set(joined());
    };
    const boxes = () => line.slice(first, last + 1).map((word) => word.box);
    const box = () => [Math.min, Math.min, Math.max, Math.max].map((extreme, side) => extreme(...boxes().map((each) => each[side])));
    const body = region(".slot", () => [
      h(".row",
        button("", () => set(text.slice(1)), enabledIf(text.length > 1), t("Trim start")),
        h(".panel.selection.value.grow", text),
        button("", () => set(text.slice(0, -1)), enabledIf(text.length > 1), t("Trim end"))),
      scroller(h(".picks",
        line.length > 1 && [
          h("span.dim", t("Words in it")),
          h(".chips", line.map((word, at) => button("", pick(at), { "aria-pressed": at >= first && at <= last }, word.text))),
        ],
        h("span.dim", t("Or nearby")),
        h(".chips", candidates.filter((word) => word.line !== line).map((word) => button("", moveTo(word), word.text))))),
      h(".actions",
        cancel(close),
        button("", async () => set(await ask(t("As printed"), { keys: "upper", value: text })), t("Correct it")),
        h(".grow"),
        button(".primary", () => close({ text, box: box() }), t("Next"))),
    ]);
    return [h("h1", t("Is this the value?")), body];
  });
}

async function askName(text, taken) {
  const free = optionsOf(fieldNames()).filter((option) => !taken.includes(option.value));
  const name = await choose(t("What is {text}?", { text }), [...free, { value: "", label: t("Another name…") }]);
  return name === "" ? (await ask(t("Name")))?.replace(/[^\p{L}\p{N}_-]+/gu, "_") : name;
}

/** The field with the format that the station proposes, asking whatever it will not guess. */
export async function settled(field) {
  const again = (changes) => settled({ ...field, request: { ...field.request, ...changes } });
  let answer;
  try {
    answer = await post("/teach/format", field.request);
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 409) throw error;
    if (field.request.type === "date" && !field.request.pattern) {
      const pattern = await ask(t("How is {text} spelt?", field.request), { keys: "upper", hint: "DD-MMM-YY" });
      return pattern ? again({ pattern }) : undefined;
    }
    const type = await choose(t("What kind of value is {text}?", field.request), optionsOf(typeNames()));
    return type && again({ type, pattern: null });
  }
  if (answer.format) return { ...field, format: answer.format };
  const options = Object.entries(answer.patterns).map(([pattern, date]) => ({ value: pattern, label: pattern, detail: date }));
  const pattern = await choose(t("How is {text} spelt?", field.request), options);
  return pattern && again({ pattern });
}

export async function askField(candidates, taken) {
  const { text, box } = (await askText(candidates)) ?? {};
  const name = text && (await askName(text, taken));
  return name && settled({ box, request: { name, text, near: [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] } });
}

/** The field with another type, null to remove it, or undefined to leave it. */
export async function askType(field) {
  const type = await choose(fieldName(field.request.name), [...optionsOf(typeNames()), { value: null, label: t("Remove"), icon: "close" }]);
  return type && settled({ ...field, request: { ...field.request, type, pattern: null } });
}
