// The parts of a recipe in words, and what differs between two versions.

import { h, icon } from "./dom.js";
import { t } from "./i18n.js";
import { fieldName, limitNames, markKinds, typeNames } from "./words.js";

export const describeFormat = ({ type, pattern, shapes }) =>
  `${typeNames()[type]} ${pattern ?? shapes.join(" / ")}`.trim();
export const describeLink = ({ element }) => `${t("Must equal the barcode")}${element ? ` (${element})` : ""}`;
export const kindOf = (zone) => (zone.optional ? "optional" : zone.kind);

export const ruleNames = () => ({
  range: t("Within a range"),
  allowed: t("One of a list"),
  tare: t("Gross above net"),
  kg_lb: t("kg equals lb"),
  scale: t("Equals the scale"),
  date_order: t("Dates in order"),
  clock: t("Time is now"),
  production_day: t("Date is today"),
  expiry: t("Shelf life"),
  julian: t("Day-of-year code"),
  serial: t("Never twice"),
});

const bounds = ({ min, max }) => [min != null && `≥ ${min}`, max != null && `≤ ${max}`].filter(Boolean).join(", ");
const dated = (name) => (name ? fieldName(name) : t("Today"));
const DETAILS = {
  range: (rule) => `${fieldName(rule.field)} ${bounds(rule)}`,
  allowed: (rule) => `${fieldName(rule.field)}: ${rule.values.join(", ")}`,
  tare: (rule) => `${fieldName(rule.gross)} − ${fieldName(rule.net)} ${bounds(rule) || "> 0"}`,
  kg_lb: (rule) => `${fieldName(rule.kg)} = ${fieldName(rule.lb)}`,
  scale: (rule) => `${fieldName(rule.field)} ± ${rule.tolerance ?? 0} ${rule.unit}`,
  date_order: (rule) => `${fieldName(rule.earlier)} ≤ ${fieldName(rule.later)}`,
  clock: (rule) => `${fieldName(rule.field)} ± ${t("{value} min", { value: rule.within_minutes })}`,
  production_day: (rule) => fieldName(rule.field),
  expiry: (rule) => `${fieldName(rule.field)} = ${dated(rule.produced)} + ${t("{months} months, {days} days", rule)}`,
  julian: (rule) => `${fieldName(rule.field)} (${rule.pattern}) = ${dated(rule.date)}`,
  serial: (rule) => [rule.source, ...rule.within].map(fieldName).join(" + "),
};

/** Its name, and what it says. */
export function describeRule(rule) {
  const kind = rule.kind ?? "serial";
  return [ruleNames()[kind], DETAILS[kind](rule)];
}

export function describePlacement({ max_skew_deg: skew, max_shift: shift }) {
  return [skew && `± ${skew}°`, shift && `± ${Math.round(100 * shift)}%`].filter(Boolean).join(", ");
}

const settingNames = () => ({
  ...limitNames(),
  name: t("Name"),
  link: t("Barcode"),
  type: t("Kind of value"),
  shapes: t("Format"),
  pattern: t("Format"),
  examples: t("Taught values"),
  unit: t("Unit"),
  is_given: t("Format as typed"),
  align: t("Alignment"),
  box: t("Place"),
  elements: t("GS1 elements"),
  required: t("Required"),
  min_quality: t("Least quality"),
  taught_quality: t("Taught quality"),
  placement: t("Angle and place"),
  reference: t("Another taught picture"),
  further_references: t("Good photos to compare with"),
  lines: t("Places of the text"),
  code: t("Code only"),
  rest: t("All other print"),
});

const heldTo = () => ({
  text: t("As taught"),
  barcode: t("Must equal the barcode"),
  part_of_barcode: t("Part of the barcode"),
});
const sides = () => ({ left: t("Left"), centre: t("Centre"), right: t("Right") });

function plainly(value, key) {
  if (Array.isArray(value)) return value.map((each) => plainly(each, key)).join(", ");
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  const names = { type: typeNames(), align: sides(), rest: { fixed: t("Fixed"), ignored: t("Ignored") } }[key];
  return names?.[value] ?? (typeof value === "object" ? "" : String(value));
}

/** A rule's values that `describeRule` leaves out, where they are all that differs. */
function ruleDetail(rule, other) {
  const said = describeRule(rule)[1];
  const isHidden = other && said === describeRule(other)[1];
  const differing = Object.keys(rule).filter(
    (key) => isHidden && JSON.stringify(rule[key]) !== JSON.stringify(other[key]),
  );
  return [said, ...differing.map((key) => `${key}: ${plainly(rule[key] ?? "—")}`)].join(" · ");
}

/** What it is about, and a function that words its old or new value, given the other. */
function subjectOf({ path, old, new: now }) {
  const [part, name, ...keys] = path.split(".");
  const [key, item] = [keys.at(-1) ?? name ?? part, old ?? now];
  const setting = settingNames()[key] ?? key;
  if (part === "rules" || part === "serials") return [describeRule(item)[0], ruleDetail];
  if (part === "zones")
    return [
      item.text ? `“${item.text}”` : t("An area"),
      (zone) => [markKinds()[kindOf(zone)][0], heldTo()[zone.reads]].filter(Boolean).join(", "),
    ];
  if (part === "tolerances") return [t("A place that is checked less closely"), () => ""];
  if (part === "companions") return [t("Another label may be in view"), () => ""];
  if (part === "placement") return [setting, describePlacement];
  if (part === "reference" || part === "lines") return [setting, null];
  if (part === "further_references") return [setting, (names) => String(names.length)];
  if (part === "fields" && !keys.length) return [fieldName(name), describeFormat];
  if (part === "barcodes" && !keys.length) return [t("Barcode"), String];
  const owner = ["fields", "barcodes"].includes(part) ? `${fieldName(name)} · ` : "";
  if (key === "damage") return [owner + t("Sensitivity"), sensitivityOf];
  return [owner + setting, key === "link" ? describeLink : (value) => plainly(value, key)];
}

/** As in teaching/sensitivity.py. */
const sensitivityOf = (limit) => String(Math.round(Math.min(100, Math.max(0, 50 - 4 * Math.log(limit / (1 - limit))))));

export function changeLine(change) {
  const [title, inWords] = subjectOf(change);
  const { old, new: now } = change;
  const both = () => {
    if (old != null && now != null) return `${inWords(old, now)} → ${inWords(now, old)}`;
    return [old == null ? t("Added") : t("Removed"), inWords(old ?? now)].filter(Boolean).join(": ");
  };
  return h(
    `p.change.${change.is_loss ? "warn" : ""}`,
    change.is_loss && icon("warning"),
    h("b", title),
    " ",
    inWords && both(),
  );
}

export function changeList(changes) {
  const group = (title, some) => some.length > 0 && h(".panel.lines", h("h3", title), some.map(changeLine));
  if (!changes.length) return h("p.panel", t("Nothing differs"));
  return [
    group(
      t("It would check less"),
      changes.filter((change) => change.is_loss),
    ),
    group(
      t("Changes"),
      changes.filter((change) => !change.is_loss),
    ),
  ];
}

export function auditedChanges({ old, new: { version: _, replayed: __, checks_less = [], ...now } }) {
  const changes = Object.keys(now).map((path) => ({
    path,
    old: old?.[path],
    new: now[path],
    is_loss: checks_less.includes(path),
  }));
  return changes.sort((a, b) => Number(b.is_loss) - Number(a.is_loss));
}
