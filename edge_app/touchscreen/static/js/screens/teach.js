// Teaching a label by touch: photo, values, barcode links, rules, trial, approval.

import { call, post } from "../api.js";
import { card, showCarton } from "../carton.js";
import { confirm, tell } from "../dialogs.js";
import { button, enabledIf, h, icon, iconButton, region } from "../dom.js";
import { t } from "../i18n.js";
import { ask, askReason } from "../keyboard.js";
import { live } from "../live.js";
import { cameraPicture } from "../picture.js";
import { empty, screen, scroller, steps, toggle, twoLines, waiting } from "../widgets.js";
import { fieldName, typeNames } from "../words.js";
import { askField, askType, describeFormat, flatPicture, settled } from "./teach_fields.js";
import { askRule, describeRule } from "./teach_rules.js";

// Kept outside the screen, so that the idle lock or a look at the line loses nothing.
const fresh = () => ({ step: 0, busy: null, photo: null, name: "", fields: [], unlinked: [], proposal: null, rules: null, serials: null, trials: [] });
let lesson = fresh();
let view;

function update(changes) {
  Object.assign(lesson, changes);
  view.redraw();
}

async function working(busy, task) {
  update({ busy });
  try {
    Object.assign(lesson, await task());
  } finally {
    update({ busy: null });
  }
}

function design(changes) {
  const { name, fields, unlinked, rules, serials } = { ...lesson, ...changes };
  return { name, unlinked, rules, serials, fields: fields.map((field) => field.request) };
}

const send = (what, body) => post(`/teach/${lesson.photo.draft}/${what}`, body);
const back = () => button("", () => update({ step: lesson.step - 1 }), t("Back"));
const next = (action, label = t("Next"), isEnabled = true) => button(".primary", action, enabledIf(isEnabled), label);

function photoStep() {
  const begin = (request) => working(t("Reading the label…"), async () => ({ ...fresh(), photo: await request, step: 1 }));
  const file = h("input", { type: "file", accept: "image/*", hidden: "", onchange: () => begin(call("POST", "/teach/upload", file.files[0])) });
  return [
    h(".split.aside.grow",
      cameraPicture(),
      h(".panel.stack", empty("camera", t("Show the station one good label"), t("Put the carton in front of the camera, with the whole label in view.")))),
    h(".actions", file, button("", () => file.click(), icon("upload"), t("Upload a photo")), next(() => begin(post("/teach/snapshot")), t("Take photo"))),
  ];
}

function valuesStep() {
  const { photo, fields } = lesson;
  async function onTap(candidates) {
    const field = await askField(candidates, fields.map((each) => each.request.name));
    if (field) update({ fields: [...fields, field] });
  }
  const replace = (old, ...changed) => update({ fields: fields.flatMap((each) => (each === old ? changed : each)) });
  const row = (field) =>
    button(".item", async () => {
      const changed = await askType(field);
      if (changed !== undefined) replace(field, ...(changed ? [changed] : []));
    }, h(".lines", h("span.caption.clip", `${fieldName(field.request.name)} · ${typeNames()[field.format.type]}`), h("span.value.clip", field.request.text)));
  async function learn() {
    const name = (await ask(t("Name of the recipe"), { value: lesson.name }))?.replace(/[^\p{L}\p{N}_-]+/gu, "_");
    if (!name) return;
    const exists = name !== lesson.name && live.status.recipes.includes(name);
    if (exists && !(await confirm(t("This recipe exists"), t("Approving makes its next version. Earlier ones are kept."), t("Next")))) return;
    lesson.name = name;
    await working(t("Learning the label…"), async () => {
      const proposal = await send("proposal", design({ unlinked: [], rules: null, serials: null }));
      return { proposal, unlinked: [], rules: proposal.recipe.rules, serials: proposal.recipe.serials, step: 2 };
    });
  }
  async function accept() {
    const accepted = [];
    for (const field of photo.suggested) accepted.push(await settled(field));
    update({ fields: accepted.filter(Boolean) });
  }
  const isOffered = !fields.length && photo.suggested.length > 0;
  const offer = ({ request }) => h(".row", h("span.caption.clip.grow", fieldName(request.name)), h("span.value", request.text));
  const hint = isOffered
    ? [h("h2", t("Tap a value")), h("p.dim", t("Found these. Use them, or tap each value yourself.")), scroller(h(".stack", photo.suggested.map(offer)))]
    : empty("teach", t("Tap a value"), t("Tap each value on the label that must be checked."));
  return h(
    ".split.aside.grow",
    flatPicture(photo, (isOffered ? photo.suggested : fields).map((field) => field.box), onTap),
    h(".stack",
      h(".panel.stack.grow", fields.length ? scroller(h(".stack", fields.map(row))) : hint),
      h(".actions", back(), h(".grow"), isOffered ? next(accept, t("Use these")) : next(learn, t("Next"), fields.length))),
  );
}

function linksStep() {
  const { recipe, notes } = lesson.proposal;
  function row([name, { format, link, caption }]) {
    const isLinked = !lesson.unlinked.includes(name);
    const flip = () => update({ unlinked: isLinked ? [...lesson.unlinked, name] : lesson.unlinked.filter((each) => each !== name) });
    const beside = caption && t("beside “{text}”", caption);
    return h(".row.learned.panel",
      twoLines(fieldName(name), [describeFormat(format), beside].filter(Boolean).join(" · ")),
      link ? toggle(isLinked, flip, t("Must equal the barcode"), link.element && ` (${link.element})`) : h("span.dim", t("Not in a barcode")));
  }
  return [
    h(".stack.grow", scroller(h(".stack", notes.map((note) => h("p.warn", note)), Object.entries(recipe.fields).map(row)))),
    h(".actions", back(), h(".grow"), next(() => update({ step: 3 }), t("Accept"))),
  ];
}

function rulesStep() {
  const listOf = (rule) => (rule.source ? "serials" : "rules");
  const remove = (rule) => () => update({ [listOf(rule)]: lesson[listOf(rule)].filter((each) => each !== rule) });
  async function add() {
    const rule = await askRule(lesson.proposal.recipe.fields);
    if (!rule) return;
    const { recipe } = await send("proposal", design({ [listOf(rule)]: [...lesson[listOf(rule)], rule] }));
    update({ rules: recipe.rules, serials: recipe.serials });
  }
  const all = [...lesson.rules, ...lesson.serials];
  const row = (rule) => h(".row.learned.panel", twoLines(...describeRule(rule)), iconButton("close", t("Remove"), remove(rule)));
  const tryOut = () => working(t("Trying it on the latest cartons…"), async () => ({ trials: await send("trial", design()), step: 4 }));
  return [
    h(".stack.grow", all.length ? scroller(h(".stack", all.map(row))) : empty("audit", t("No rules"), t("Format, print and barcode are checked without any."))),
    h(".actions", back(), h(".grow"), button("", add, icon("plus"), t("Add rule")), next(tryOut, t("Try it"))),
  ];
}

function trialStep() {
  const trials = lesson.trials.map((trial, index) => (index ? trial : onPhoto(trial)));
  const passed = trials.filter((trial) => trial.verdict === "pass").length;
  async function approve() {
    const why = await askReason(t("Approve {name}", lesson), [t("New label"), t("The layout has changed"), t("Rules changed")]);
    if (!why) return;
    const { name } = lesson;
    await working(t("Saving…"), async () => {
      const { version } = await send("approval", { design: design(), why });
      tell(t("Recipe approved"), h("p", t("{name}, version {version}", { name, version })));
      location.assign("#job");
      return fresh();
    });
  }
  return [
    h(".cards", trials.map((trial) => card(trial, () => showCarton(trial)))),
    h(".actions",
      back(),
      h("p.dim.grow", t("{passed} of {count} pass: your photo, then the latest cartons.", { passed, count: trials.length })),
      next(approve, t("Approve"))),
  ];
}

/** The photo's verdict, shown on its flat picture, where the recipe's own boxes apply. */
function onPhoto(trial) {
  const cornersOf = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];
  const fields = Object.entries(trial.reading.fields).map(([name, field]) => [name, { ...field, corners: cornersOf(lesson.proposal.recipe.fields[name].box) }]);
  const barcodes = trial.reading.barcodes.map((barcode) => ({ ...barcode, corners: null }));
  return { ...trial, picture: lesson.photo.picture, reading: { ...trial.reading, corners: null, barcodes, fields: Object.fromEntries(fields) } };
}

export default function teach() {
  view = region(".screen", () => screen(
    t("Teach a label"),
    steps([t("Photo"), t("Values"), t("Barcode"), t("Rules"), t("Trial")], lesson.step),
    lesson.busy ? waiting(lesson.busy) : [photoStep, valuesStep, linksStep, rulesStep, trialStep][lesson.step](),
  ));
  return view;
}
