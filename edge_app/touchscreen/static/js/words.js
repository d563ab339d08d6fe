// What the station's codes are called on the screen. An unknown code is shown as it is.

import { namesOf, t } from "./i18n.js";

const naming = (names) => (code) => (Object.hasOwn(names(), code) ? names()[code] : code.replaceAll("_", " "));

export const reasonNames = namesOf("reason");
export const reasonName = naming(reasonNames);

export const fieldNames = () => ({
  batch: t("Batch"),
  box_number: t("Box number"),
  net_weight: t("Net weight"),
  gross_weight: t("Gross weight"),
  production_date: t("Production date"),
  expiry_date: t("Expiry date"),
  product_code: t("Product code"),
  quantity: t("Quantity"),
  issuer: t("Issuer"),
});
const moreFieldNames = () => ({
  pieces: t("Quantity"),
  order_number: t("Order number"),
  gross_weight_lb: t("Gross weight, lb"),
  net_weight_lb: t("Net weight, lb"),
  harvest_date: t("Harvest or kill date"),
  ship_date: t("Shipping date"),
  other_date: t("Other date"),
  time: t("Time"),
  product_name: t("Product name"),
});
export const fieldName = naming(() => ({
  ...fieldNames(),
  ...moreFieldNames(),
  barcode: t("Barcode"),
  "(01)": "GTIN",
}));

export const recipesOf = (job) => [...new Set(job.recipe ? [job.recipe] : Object.values(job.views ?? {}).flat())];
export function jobName(job) {
  const name = recipesOf(job).join(" + ") || (job.any_layout ? t("Any layout") : t("Any taught label"));
  return job.count > 1 ? `${name} × ${job.count}` : name;
}
export const dateOrderNames = () => ({
  none: t("Reject if unclear"),
  dmy: t("Day first"),
  mdy: t("Month first"),
  ymd: t("Year first"),
});

export const typeNames = () => ({
  code: t("Code"),
  integer: t("Whole number"),
  decimal: t("Decimal"),
  date: t("Date"),
  time: t("Time"),
  text: t("Text"),
});

/** What print that is no field may be: its name, and what that means. */
export const markKinds = () => ({
  variable: [t("Variable"), t("May change, but must be there")],
  optional: [t("Optional"), t("May change, or be absent")],
  fixed: [t("Fixed"), t("Must look as taught")],
  ignored: [t("Ignored"), t("Nothing is checked here")],
});

export const limitNames = () => ({
  confidence: t("Least confidence"),
  margin: t("Least lead over the next character"),
  contrast: t("Least contrast"),
  spacing: t("Widest step between characters"),
  damage: t("Damage score that rejects"),
  changed: t("Change in fixed print"),
  doubted: t("Change that is read again"),
  added: t("Ink on bare stock"),
  colour: t("Change of colour in one place"),
  stock_colour: t("Change of the stock's colour"),
  ink_colour: t("Change of the ink's colour"),
  blur_px: t("Blur"),
});

export const differenceName = naming(() => ({
  escape: t("Faulty, now passes"),
  wrong_value: t("Now misread"),
  unproved: t("Unreviewed, now passes"),
  false_reject: t("Good, now rejected"),
  recovered: t("Good, now passes"),
  caught: t("Now rejected"),
  reread: t("Read otherwise"),
}));

export const defectName = naming(() => ({
  replaced: t("A wrong character"),
  erased: t("A missing character"),
  added: t("An added character"),
  sign_lost: t("A lost sign or point"),
  blot: t("A blot"),
  clipped_top: t("A cut-off top"),
  further_line: t("A further word"),
}));

export const roleNames = () => ({ operator: t("Operator"), quality: t("Quality"), admin: t("Admin") });
export const roleName = naming(roleNames);

/** Word, shape and colour, so that none has to be relied on alone. */
export const verdictOf = (carton) =>
  ({
    wrong: { word: t("REJECT"), symbol: "reject", tone: "reject" },
    unreadable: { word: t("NO READ"), symbol: "warning", tone: "warning" },
    not_inspected: {
      word: carton.reasons[0]?.code === "bypassed" ? t("BYPASS") : t("FAULT"),
      symbol: "fault",
      tone: "fault",
    },
  })[carton.kind] ?? { word: t("PASS"), symbol: "pass", tone: "pass" };

export const outcomeNames = namesOf("outcome");
export const outcomeName = naming(outcomeNames);

export const decisionNames = namesOf("decision");
export const decisionName = naming(decisionNames);

/** Why a carton that a search lists is not certain to belong. */
export const doubtName = naming(namesOf("doubt"));

/** Each kind's name, and how to prepare the carton. */
export const testCartons = () => ({
  wrong_value: [t("Wrong value"), t("A label whose batch or date is not the job's")],
  good: [t("Good carton"), t("A good label of this job")],
  no_label: [t("No label"), t("A carton without a label")],
  damaged_print: [t("Damaged print"), t("A label with a blot on a value")],
  dead_barcode: [t("Dead barcode"), t("A label with its barcode struck through")],
  mismatch: [t("Differs from barcode"), t("A label whose text and barcode disagree")],
  wrong_label: [t("Wrong label"), t("A label of another product")],
  duplicate: [t("Duplicate serial"), t("A copy of a label that has passed")],
});

export const testResultName = naming(() => ({
  passed: t("Test passed"),
  failed: t("Test failed"),
  abandoned: t("Abandoned"),
  unfinished: t("Unfinished"),
  ok: t("As intended"),
  bad_carton_passed: t("The bad carton passed"),
  good_carton_rejected: t("The good carton was rejected"),
  wrong_reason: t("Rejected for another reason"),
  wrong_place: t("It went to the wrong place"),
}));

export const actionName = naming(namesOf("action"));

export const parameterName = naming(() => ({
  decode: t("Bars missing or split"),
  contrast: t("Contrast"),
  minimum_reflectance: t("Minimum reflectance"),
  edge_contrast: t("Edge contrast"),
  modulation: t("Modulation"),
  defects: t("Spots or voids"),
  decodability: t("Decodability"),
  quiet_zone: t("Quiet zone"),
  fixed_pattern_damage: t("Fixed pattern damage"),
  axial_nonuniformity: t("Axial non-uniformity"),
  grid_nonuniformity: t("Grid non-uniformity"),
  unused_error_correction: t("Unused error correction"),
}));

export const caveatName = naming(() => ({
  too_few_pixels: t("Too few pixels a module to grade"),
  blur: t("Too blurred to grade"),
  uneven_light: t("Light too uneven to grade"),
}));

export const person = (who) =>
  who === "station"
    ? t("The station")
    : who.replace("(command line)", t("(command line)")).replace("(token)", t("(token)"));
