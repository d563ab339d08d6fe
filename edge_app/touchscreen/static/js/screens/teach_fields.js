// Picking a value on the photo, naming it and settling its format.

import { post, Refusal } from "../api.js";
import { cancel, choose, dialog, optionsOf } from "../dialogs.js";
import { button, enabledIf, h, region, svg } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../keyboard.js";
import { scroller } from "../widgets.js";
import { fieldNames, markKinds, typeNames } from "../words.js";

const CANDIDATES = 3;

/** `parts` are {kind, box}, and `points` the corners that have been tapped so far. */
export function flatPicture(photo, parts, onTap, points = []) {
  const rectangle = (kind, [left, top, right, bottom], text) =>
    svg("rect", {
      class: kind,
      "aria-label": text,
      x: left - 4,
      y: top - 4,
      width: right - left + 8,
      height: bottom - top + 8,
      rx: 4,
    });
  function tap(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
    onTap([Math.min(photo.width, Math.max(0, x)), Math.min(photo.height, Math.max(0, y))]);
  }
  const drawing = svg(
    "svg",
    { class: "flat", viewBox: `0 0 ${photo.width} ${photo.height}`, onclick: tap },
    svg("image", { href: photo.picture, width: photo.width, height: photo.height }),
    photo.lines.flat().map((word) => rectangle("word", word.box, word.text)),
    parts.filter(({ box }) => box).map(({ kind, box }) => rectangle(`part ${kind}`, box)),
    points.map(([cx, cy]) => svg("circle", { cx, cy, r: photo.width / 70 })),
  );
  return h(".picture", drawing);
}

/** @type {(point: number[], box: number[]) => number} */
export const distanceTo = ([x, y], [left, top, right, bottom]) =>
  Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));

/** A gloved finger may miss, so a tap gives the nearest word of each of the nearest lines. */
function wordsNear(photo, point) {
  const words = photo.lines.flatMap((line) => line.map((word, index) => ({ ...word, line, index })));
  words.sort((a, b) => distanceTo(point, a.box) - distanceTo(point, b.box));
  return words.filter((word) => word === words.find((other) => other.line === word.line)).slice(0, CANDIDATES);
}

/** The tapped word, which can be extended along its line, trimmed, or retyped. */
function askText(candidates) {
  let line = candidates[0].line;
  let [first, last] = [candidates[0].index, candidates[0].index];
  const joined = () =>
    line
      .slice(first, last + 1)
      .map((word) => (word.after_space ? " " : "") + word.text)
      .join("")
      .trim();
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
    const box = () =>
      [Math.min, Math.min, Math.max, Math.max].map((extreme, side) => extreme(...boxes().map((each) => each[side])));
    const body = region(".slot", () => [
      h(
        ".row",
        button("", () => set(text.slice(1)), enabledIf(text.length > 1), t("Trim start")),
        h(".panel.selection.value.grow", text),
        button("", () => set(text.slice(0, -1)), enabledIf(text.length > 1), t("Trim end")),
      ),
      scroller(
        h(
          ".picks",
          line.length > 1 && [
            h("span.dim", t("Words in it")),
            h(
              ".chips",
              line.map((word, at) => button("", pick(at), { "aria-pressed": at >= first && at <= last }, word.text)),
            ),
          ],
          h("span.dim", t("Or nearby")),
          h(
            ".chips",
            candidates.filter((word) => word.line !== line).map((word) => button("", moveTo(word), word.text)),
          ),
        ),
      ),
      h(
        ".actions",
        cancel(close),
        button("", async () => set(await ask(t("As printed"), { keys: "upper", value: text })), t("Correct it")),
        h(".grow"),
        button("", () => close({ text, box: box() }), t("Not a field…")),
        button(".primary", () => close({ text, box: box(), isField: true }), t("Next")),
      ),
    ]);
    return [h("h1", t("Is this the value?")), body];
  });
}

export const asName = (typed) => typed?.replace(/[^\p{L}\p{N}_-]+/gu, "_");

export async function askName(text, taken) {
  const free = optionsOf(fieldNames()).filter((option) => !taken.includes(option.value));
  const name = await choose(t("What is {text}?", { text }), [...free, { value: "", label: t("Another name…") }]);
  return name === "" ? asName(await ask(t("Name"))) : name;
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
  const options = Object.entries(answer.patterns).map(([pattern, date]) => ({
    value: pattern,
    label: pattern,
    detail: date,
  }));
  const pattern = await choose(t("How is {text} spelt?", field.request), options);
  return pattern && again({ pattern });
}

export const fieldOption = () => ({ value: "field", label: t("Field"), detail: t("Read and judged") });

export const kindOptions = (except) =>
  Object.entries(markKinds())
    .filter(([value]) => value !== except)
    .map(([value, [label, detail]]) => ({ value, label, detail }));

/** `place` is {near} or {box} for the station, or nothing for a code that is looked for anywhere. */
export async function askField(text, box, place, taken) {
  const name = text && (await askName(text, taken));
  return name && settled({ box, request: { name, text, ...place } });
}

export const askTyped = async (box, taken) =>
  askField(await ask(t("As printed"), { keys: "upper" }), box, { box }, taken);

/** What a person makes of the print at a tap: {field}, {mark}, or nothing. */
export async function askPrint(photo, point, taken) {
  const candidates = wordsNear(photo, point);
  const { text, box, isField } = (candidates.length && (await askText(candidates))) || {};
  if (isField)
    return { field: await askField(text, box, { near: [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] }, taken) };
  const kind = text && (await choose(t("What is {text}?", { text }), kindOptions()));
  return { mark: kind && { kind, box, text } };
}

/** The same for a box between two taps. */
export async function askArea(photo, [[x0, y0], [x1, y1]], taken) {
  const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)].map(Math.round);
  const kind = await choose(t("What is in this area?"), [fieldOption(), ...kindOptions()]);
  if (kind === "field") return { field: await askTyped(box, taken) };
  const isInside = ({ box: [left, top, right, bottom] }) =>
    distanceTo([(left + right) / 2, (top + bottom) / 2], box) === 0;
  return {
    mark: kind && {
      kind,
      box,
      text: photo.lines
        .flat()
        .filter(isInside)
        .map((word) => word.text)
        .join(" ")
        .slice(0, 200),
    },
  };
}

/** A date's spelling or a code's shapes, which `submit` may refuse. Other types have none. */
export async function askFormat(format, submit) {
  const type = await choose(t("Kind of value"), optionsOf(typeNames()));
  if (!["code", "date"].includes(type)) return type && submit({ type, pattern: null });
  const value = type === format.type ? (format.pattern ?? format.shapes.join("|")) : "";
  const hint = type === "code" ? "A9999-999" : "DD-MMM-YY";
  return ask(t("Format"), {
    keys: "upper",
    value,
    hint,
    check: (pattern) => submit({ type, pattern: pattern || null }),
  });
}
