// The on-screen keyboard and keypads. A real keyboard or a wedge scanner types into them too.

import { Refusal } from "./api.js";
import { choose, dialog } from "./dialogs.js";
import { button, enabledIf, h, icon, region } from "./dom.js";
import { say, t } from "./i18n.js";

const LETTERS = ["1234567890", "QWERTYUIOP", "ASDFGHJKL-", "ZXCVBNM./_"];
const SYMBOLS = ["1234567890", "()[]#%&*+=", ":;,'\"!?@<>{}", "年月日·~|\\$€°"];
const PADS = { pin: "", number: "-.", date: "-:" };

const CANDIDATES = 9;
let pinyin = null;

/** @typedef {{keys?: string, value?: string, hint?: string, problem?: string}} Typing */

/**
 * `keys` is upper, lower, number, date or pin. Resolves to "" for an empty entry.
 * `check` may throw a refusal, which is then shown above what was typed.
 * @param {string} title
 * @param {Typing & {check?: (text: string) => unknown}} options
 */
export async function ask(title, { check, ...options } = {}) {
  for (;;) {
    const text = await typing(title, options);
    try {
      if (text !== undefined) await check?.(text);
      return text;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      options = { ...options, value: options.keys === "pin" ? "" : text, problem: say(error.wording) };
    }
  }
}

/** @param {string} title @param {Typing} options */
function typing(title, { keys = "lower", value = "", hint, problem }) {
  const isPad = keys in PADS;
  const type = keys === "pin" ? "password" : "text";
  const entry = h("input.entry", {
    type,
    inputmode: "none",
    autocomplete: "off",
    maxlength: 200,
    placeholder: keys === "pin" ? null : hint,
    "aria-label": title,
  });
  entry.value = value;
  const edit = (text) => {
    entry.value = text.slice(0, entry.maxLength);
    entry.focus();
    entry.scrollLeft = entry.scrollWidth;
    entry.dispatchEvent(new Event("input"));
  };
  const key = (character) => button(".repeats", () => edit(entry.value + character), character);
  const erase = () =>
    button(".repeats", () => edit([...entry.value].slice(0, -1).join("")), { "aria-label": t("Erase") }, icon("erase"));
  const space = () =>
    button(".space.repeats", () => edit(`${entry.value} `), { "aria-label": t("Space") }, icon("space"));

  return dialog(isPad ? ".keypad" : ".keyboard", (close) => {
    const accept = () => close(entry.value.trim());
    entry.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      accept();
    });
    const ending = () => [button(".word", () => close(), t("Cancel")), button(".word.primary", accept, t("OK"))];
    const clear = () => button(".word", () => edit(""), t("Clear"));
    const parts = { entry, edit, key, erase, space, clear, ending };
    return [
      h(".heading", h("h2", title), !problem && keys === "pin" && hint && h("span.dim.nowrap", hint)),
      problem && h("p.bad", { role: "alert" }, problem),
      entry,
      isPad ? keypad(PADS[keys], parts) : keyboard(keys === "upper", parts),
    ];
  });
}

const rows = (layout) => layout.map((row) => h(".keys", row));

function keypad(marks, { key, erase, clear, ending }) {
  const digits = ["123", "456", "789"].map((row) => [...row].map(key));
  return rows([...digits, [marks ? [...marks].map(key) : clear(), key("0"), erase()], ending()]);
}

/** The characters whose sound is the Latin letters at the end of the entry. */
function candidates({ entry, edit }) {
  let page = 0;
  const row = region(".keys.candidates", () => {
    const sound = entry.value.match(/[a-z]*$/)[0];
    const characters = [...(Object.hasOwn(pinyin, sound) ? pinyin[sound] : "")];
    const first = (page % Math.max(1, Math.ceil(characters.length / CANDIDATES))) * CANDIDATES;
    const pick = (character) =>
      button("", () => edit(entry.value.slice(0, -sound.length) + character), enabledIf(character), character);
    return [
      Array.from({ length: CANDIDATES }, (_, index) => pick(characters[first + index])),
      button(
        ".repeats",
        () => turnTo(page + 1),
        { "aria-label": t("More"), ...enabledIf(characters.length > CANDIDATES) },
        icon("right"),
      ),
    ];
  });
  function turnTo(next) {
    page = next;
    row.redraw();
  }
  entry.oninput = () => turnTo(0);
  return row;
}

function keyboard(isUpper, parts) {
  const { key, erase, space, ending } = parts;
  let [showsSymbols, isChinese] = [false, false];
  const switching = (change) => async () => {
    await change();
    board.redraw();
  };
  const board = region(".slot", () => {
    const layout = showsSymbols ? SYMBOLS : LETTERS.map((row) => (isUpper && !isChinese ? row : row.toLowerCase()));
    const shift = button(
      "",
      switching(() => (isUpper = !isUpper)),
      { "aria-label": t("Capitals"), "aria-pressed": isUpper },
      icon("shift"),
    );
    const symbols = button(
      "",
      switching(() => (showsSymbols = !showsSymbols)),
      showsSymbols ? "abc" : "#+=",
    );
    const chinese = button(
      ".word.short",
      switching(async () => {
        pinyin ??= await (await fetch("pinyin.json")).json();
        [isChinese, showsSymbols] = [!isChinese, false];
      }),
      { "aria-pressed": isChinese },
      "拼音",
    );
    const [digits, ...others] = rows([
      ...layout.map((row) => [...row].map(key)),
      [shift, symbols, chinese, space(), erase(), ending()],
    ]);
    return [isChinese && !showsSymbols ? candidates(parts) : digits, others];
  });
  return board;
}

const typedReasons = new Map();

/** One of the usual reasons, in English whatever the language. Or a typed one, which is offered again in case its change failed. */
export async function askReason(title, usual) {
  const options = [...usual, typedReasons.get(title)]
    .filter(Boolean)
    .map((reason) => ({ value: reason, label: t(reason) }));
  const answer = await choose(
    title,
    [...options, { value: "", label: t("Another reason…") }],
    t("The reason goes into the audit trail."),
  );
  if (answer !== "") return answer;
  const typed = (await ask(t("Reason"))) || undefined;
  if (typed) typedReasons.set(title, typed);
  return typed;
}

export const keysFor = (type) => ({ integer: "number", decimal: "number", date: "date" })[type] ?? "upper";
