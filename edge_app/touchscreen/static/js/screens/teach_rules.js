// Adding or changing a rule by answering a few questions.

import { Refusal } from "../api.js";
import { ruleNames } from "../changes.js";
import { choose, optionsOf } from "../dialogs.js";
import { say, t } from "../i18n.js";
import { ask, keysFor } from "../keyboard.js";
import { fieldName } from "../words.js";

const NUMBERS = ["integer", "decimal"];
const DATE = ["date"];
const ANY = [...NUMBERS, "code", "date", "time", "text"];

// A question gets the recipe's fields and the answers so far. Null means that it was left empty.
const field = (title, types, { optional = null } = {}) => ({
  types: optional ? null : types,
  namesAField: true,
  ask(fields, rule) {
    const names = Object.keys(fields).filter(
      (name) => types.includes(fields[name].format.type) && !Object.values(rule).includes(name),
    );
    const options = names.map((name) => ({
      value: name,
      label: fieldName(name),
      detail: fields[name].format.examples[0],
    }));
    return choose(title, optional ? [...options, { value: null, label: optional }] : options);
  },
});
const typed = (title, keys) => ({
  takesText: true,
  async ask(fields, rule, value, problem) {
    const text = await ask(title, {
      keys: keys ?? keysFor(fields[rule.field].format.type),
      value: value ?? "",
      hint: t("May be left empty"),
      problem,
    });
    return text === "" ? null : text;
  },
});
const picked = (title, labels, applies = (_rule) => true) => ({
  ask: (_, rule) => (applies(rule) ? choose(title, optionsOf(labels)) : null),
});
const list = (title) => ({
  takesText: true,
  async ask(fields, rule, earlier = [], problem = undefined) {
    const values = [];
    for (let index = 0; ; index += 1) {
      const hint = index < earlier.length ? t("Leave empty to remove it") : t("Leave empty when all are given");
      const text = await ask(title, {
        keys: keysFor(fields[rule.field].format.type),
        value: earlier[index],
        hint,
        problem,
      });
      if (text === undefined) return undefined;
      if (text) values.push(text);
      else if (index >= earlier.length) return values.length ? values : undefined;
    }
  },
});

const kinds = () => ({
  range: {
    field: field(t("Which value?"), [...NUMBERS, "code", "date", "time"]),
    min: typed(t("At least")),
    max: typed(t("At most")),
  },
  allowed: { field: field(t("Which value?"), ANY), values: list(t("An allowed value")) },
  tare: {
    gross: field(t("Gross weight"), NUMBERS),
    net: field(t("Net weight"), NUMBERS),
    min: typed(t("Least tare"), "number"),
    max: typed(t("Greatest tare"), "number"),
  },
  kg_lb: { kg: field(t("In kilograms"), NUMBERS), lb: field(t("In pounds"), NUMBERS) },
  scale: {
    field: field(t("Which value?"), NUMBERS),
    unit: picked(t("Unit of weight"), { kg: "kg", g: "g", lb: "lb", oz: "oz" }),
    tolerance: typed(t("Tolerance"), "number"),
    tare: typed(t("Tare to take off"), "number"),
  },
  date_order: { earlier: field(t("The earlier date"), DATE), later: field(t("The later date"), DATE) },
  clock: { field: field(t("Which value?"), ["time"]), within_minutes: typed(t("Minutes"), "number") },
  production_day: { field: field(t("Which value?"), DATE) },
  expiry: {
    field: field(t("Expiry date"), DATE),
    produced: field(t("Counted from"), DATE, { optional: t("Today") }),
    months: typed(t("Months"), "number"),
    days: typed(t("Days"), "number"),
    month_end: picked(
      t("31 January plus one month is"),
      { last_day: t("The last of February"), first_of_next: t("1 March"), carry: t("2 or 3 March") },
      (rule) => rule.months > 0,
    ),
  },
  julian: {
    field: field(t("Which value?"), ["code", "integer", "text"]),
    date: field(t("Stands for"), DATE, { optional: t("Today") }),
    pattern: picked(
      t("Spelt as"),
      Object.fromEntries(["JJJ", "YJJJ", "YYJJJ", "JJJY", "JJJYY"].map((each) => [each, each])),
    ),
    position: typed(t("Starts at character"), "number"),
  },
  serial: {
    source: field(t("Which value?"), ANY),
    gaps: picked(t("Skipped numbers"), {
      report: t("Are reported"),
      reject: t("Reject the carton"),
      ignore: t("Do not matter"),
    }),
    within: field(t("Within each"), ANY, { optional: t("Everything") }),
  },
});

/** Whether the recipe has enough fields of the types that the questions need. */
function isPossible(questions, fields) {
  const needed = Object.values(questions).filter((question) => question.types);
  return Object.values(fields).filter((each) => needed[0].types.includes(each.format.type)).length >= needed.length;
}

async function askKind(fields) {
  const possible = Object.entries(kinds()).filter(([, questions]) => isPossible(questions, fields));
  return choose(
    t("Add rule"),
    possible.map(([value]) => ({ value, label: ruleNames()[value] })),
  );
}

/** A new rule, or an `old` one with other numbers. If `submit` refuses it, the answers are offered again. */
export async function askRule(fields, submit, old) {
  const kind = old ? (old.kind ?? "serial") : await askKind(fields);
  const rule = { ...old };
  for (let [problem, knowsFields] = [undefined, Boolean(old)]; kind; knowsFields = true) {
    const questions = Object.entries(kinds()[kind]).filter(([, question]) => !(knowsFields && question.namesAField));
    for (const [key, question] of questions) {
      const answer = await question.ask(fields, rule, rule[key], problem);
      if (answer === undefined) return;
      if (answer === null) delete rule[key];
      else rule[key] = answer;
    }
    try {
      await submit(kind === "serial" ? { ...rule, within: [rule.within ?? []].flat() } : { kind, ...rule });
      return;
    } catch (error) {
      if (!(error instanceof Refusal) || !questions.some(([, question]) => question.takesText)) throw error;
      problem = say(error.wording);
    }
  }
}

export const hasNumbers = (rule) =>
  Object.values(kinds()[rule.kind ?? "serial"]).some((question) => !question.namesAField);
