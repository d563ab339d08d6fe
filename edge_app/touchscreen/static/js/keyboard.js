// The on-screen keyboard and keypads. A real keyboard or a wedge scanner types into them too.

import { choose, dialog } from "./dialogs.js";
import { button, h, icon, region } from "./dom.js";
import { t } from "./i18n.js";

const LETTERS = ["1234567890", "QWERTYUIOP", "ASDFGHJKL-", "ZXCVBNM./_"];
const SYMBOLS = ["1234567890", "()[]#%&*+=", ":;,'\"!?@<>", "年月日~|\\^$€°"];
const PADS = { pin: "", number: "-.", date: "-:" };

/** `keys` is upper, lower, number, date or pin. Resolves to "" for an empty entry. */
export function ask(title, { keys = "lower", value = "", hint, problem } = {}) {
  const isPad = keys in PADS;
  const type = keys === "pin" ? "password" : "text";
  const entry = h("input.entry", { type, inputmode: "none", autocomplete: "off", maxlength: 200, placeholder: keys === "pin" ? null : hint, "aria-label": title });
  entry.value = value;
  const edit = (text) => {
    entry.value = text.slice(0, entry.maxLength);
    entry.focus();
    entry.scrollLeft = entry.scrollWidth;
  };
  const key = (character) => button("", () => edit(entry.value + character), character);
  const erase = () => button("", () => edit([...entry.value].slice(0, -1).join("")), { "aria-label": t("Erase") }, icon("erase"));
  const space = () => button(".space", () => edit(`${entry.value} `), { "aria-label": t("Space") }, icon("space"));

  return dialog(isPad ? ".keypad" : ".keyboard", (close) => {
    const accept = () => close(entry.value.trim());
    entry.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      accept();
    });
    const ending = () => [button(".word", () => close(), t("Cancel")), button(".word.primary", accept, t("OK"))];
    const clear = () => button(".word", () => edit(""), t("Clear"));
    const parts = { key, erase, space, clear, ending };
    return [
      h(".heading", h("h2.clip", title), !problem && keys === "pin" && hint && h("span.dim.nowrap", hint)),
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

function keyboard(isUpper, { key, erase, space, ending }) {
  let showsSymbols = false;
  const switching = (change) => () => {
    change();
    board.redraw();
  };
  const board = region(".slot", () => {
    const layout = showsSymbols ? SYMBOLS : LETTERS.map((row) => (isUpper ? row : row.toLowerCase()));
    const shift = button("", switching(() => (isUpper = !isUpper)), { "aria-label": t("Capitals"), "aria-pressed": isUpper }, icon("shift"));
    const symbols = button("", switching(() => (showsSymbols = !showsSymbols)), showsSymbols ? "abc" : "#+=");
    return rows([...layout.map((row) => [...row].map(key)), [shift, symbols, space(), erase(), ending()]]);
  });
  return board;
}

/** One of the usual reasons, or a typed one. */
export async function askReason(title, usual) {
  const options = usual.map((reason) => ({ value: reason, label: reason }));
  const answer = await choose(title, [...options, { value: "", label: t("Another reason…") }], t("The reason goes into the audit trail."));
  return (answer === "" ? await ask(t("Reason")) : answer) || undefined;
}

export const keysFor = (type) => ({ integer: "number", decimal: "number", date: "date" })[type] ?? "upper";
