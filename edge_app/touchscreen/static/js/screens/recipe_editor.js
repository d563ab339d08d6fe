// Every part of a recipe by kind, its rules, and more good cartons. Each change is one edit, which can be undone.

import { call, get, post, Refusal } from "../api.js";
import { card } from "../carton.js";
import { describeFormat, describeLink, describePlacement, describeRule, kindOf } from "../changes.js";
import { cancel, choose, dialog } from "../dialogs.js";
import { button, enabledIf, h, icon, iconButton, region } from "../dom.js";
import { say, t } from "../i18n.js";
import { ask } from "../keyboard.js";
import { cameraPicture, withCamera } from "../picture.js";
import { empty, keptScroller, scroller, twoLines } from "../widgets.js";
import { fieldName, limitNames, markKinds } from "../words.js";
import { doChosen, filePicker, primary } from "./draft.js";
import { trialPage, tryOut } from "./recipe_trial.js";
import {
  askArea,
  askFormat,
  askName,
  askPrint,
  distanceTo,
  fieldOption,
  flatPicture,
  kindOptions,
} from "./teach_fields.js";
import { askRule, hasNumbers } from "./teach_rules.js";

export const partButton = (kind, caption, text, action, more) =>
  button(
    `.item.part.${kind}`,
    action,
    h(".lines", h("span.caption", caption), h("span.value", text), more && h("span.caption", more)),
  );

const describeSensitivity = ({ sensitivity, margin }) =>
  margin == null
    ? `${t("Sensitivity")} ${sensitivity}`
    : t("Sensitivity {sensitivity}, margin {margin}", { sensitivity, margin });

function askLimit(draft, of, key, title, value, hint) {
  const check = (typed) => typed !== String(value ?? "") && draft.edit({ op: "limit", of, key, value: typed || null });
  return ask(title, { keys: "number", value: value ?? "", hint, check });
}

const limitOptions = (draft, of, limits) =>
  Object.entries(limits)
    .filter(([key]) => key !== "damage")
    .map(([key, value]) => {
      const label = limitNames()[key] ?? key;
      return { label, detail: String(value), value: () => askLimit(draft, of, key, label, value) };
    });

/** A value that the station does not find is offered again, to be corrected. */
async function apply(draft, { field = null, mark = null }) {
  if (!field) return mark && draft.edit({ op: "mark", ...mark });
  const add = (text) => draft.edit({ op: "field", field: { ...field.request, text } });
  return add(field.request.text).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return ask(t("As printed"), { keys: "upper", value: field.request.text, problem: say(error.wording), check: add });
  });
}

async function remark(draft, title, box, text, was) {
  const kind = await choose(title, [...(was === "field" ? [] : [fieldOption()]), ...kindOptions(was)]);
  const middle = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  if (kind === "field") await apply(draft, await askPrint(draft.state.proposal, middle, draft.takenNames));
  else if (kind) await draft.edit({ op: "mark", kind, box, text });
}

function fieldMenu(draft, name, { format, link, limits, box }) {
  const { recipe, sensitivities } = draft.state.proposal;
  const own = sensitivities[name];
  async function rename() {
    const to = await askName(format.examples[0] ?? fieldName(name), draft.takenNames);
    if (to) await draft.edit({ op: "rename", field: name, to });
  }
  const setLink = () => draft.edit({ op: "link", field: name, is_linked: !link });
  return doChosen(
    choose(
      fieldName(name),
      [
        {
          label: t("Sensitivity"),
          detail: describeSensitivity(own),
          value: () => askLimit(draft, name, "sensitivity", describeSensitivity(own), own.sensitivity, "0 – 100"),
        },
        { label: t("Rename"), value: rename },
        {
          label: t("Format"),
          detail: describeFormat(format),
          value: () => askFormat(format, (chosen) => draft.edit({ op: "format", field: name, ...chosen })),
        },
        Object.keys(recipe.barcodes).length > 0 && {
          label: link ? t("Need not equal the barcode") : t("Must equal the barcode"),
          value: setLink,
        },
        { label: t("Other limits"), value: () => doChosen(choose(fieldName(name), limitOptions(draft, name, limits))) },
        !recipe.code && {
          label: t("Not a field…"),
          value: () => remark(draft, fieldName(name), box, format.examples[0] ?? "", "field"),
        },
      ].filter(Boolean),
      t(
        "A higher sensitivity rejects slighter damage. The margin is how far it could rise before a good carton is rejected.",
      ),
    ),
  );
}

const barcodeMenu = (draft, name, { symbology, box, min_quality }) =>
  doChosen(
    choose(symbology, [
      {
        label: t("Least quality"),
        detail: min_quality ?? t("Near the taught one"),
        value: () => askLimit(draft, name, "min_quality", t("Least quality"), min_quality, "0 – 4"),
      },
      {
        label: t("Ignored"),
        detail: t("Nothing is checked here"),
        value: () => draft.edit({ op: "mark", kind: "ignored", box }),
      },
    ]),
  );

/**
 * Each with its kind and box, what its button says, and its menu.
 * @returns {{kind: string, box: number[], caption: string, text: string, more?: string, open: () => unknown}[]}
 */
function partsOf(draft) {
  const { recipe, sensitivities } = draft.state.proposal;
  const order = Object.keys(markKinds());
  const zones = [...recipe.zones].sort((a, b) => order.indexOf(kindOf(a)) - order.indexOf(kindOf(b)));
  return [
    ...Object.entries(recipe.fields).map(([name, field]) => ({
      kind: "field",
      box: field.box,
      caption: [field.link && describeLink(field.link), describeFormat(field.format)].filter(Boolean).join(" · "),
      text: fieldName(name),
      more: describeSensitivity(sensitivities[name]),
      open: () => fieldMenu(draft, name, field),
    })),
    ...Object.entries(recipe.barcodes).map(([name, code]) => ({
      kind: "barcode",
      box: code.box,
      caption: t("Barcode"),
      text: code.symbology,
      open: () => barcodeMenu(draft, name, code),
    })),
    ...zones.map((zone) => {
      const [kind, text] = [kindOf(zone), zone.text || t("An area")];
      return {
        kind,
        box: zone.box,
        caption: markKinds()[kind][0],
        text,
        open: () => remark(draft, text, zone.box, zone.text, kind),
      };
    }),
  ];
}

/** The words of each line that belong to no part, and so must stay as they are. */
function fixedWords(draft, parts) {
  const { proposal } = draft.state;
  const middle = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
  const moreLines = Object.values(proposal.recipe.fields).flatMap((field) => field.more_lines);
  const taken = [...parts.map(({ box }) => box), ...moreLines];
  const isFree = (word) => /[\p{L}\p{N}]/u.test(word.text) && taken.every((box) => distanceTo(middle(word.box), box));
  return proposal.lines
    .map((line) => line.filter(isFree))
    .filter((words) => words.length)
    .map((words) =>
      partButton("fixed", markKinds().fixed[0], words.map(({ text }) => text).join(" "), async () =>
        apply(draft, await askPrint(proposal, middle(words[0].box), draft.takenNames)),
      ),
    );
}

async function askPlacement(draft) {
  const old = draft.state.proposal.recipe.placement;
  const options = [
    { value: "picture", label: t("In the picture") },
    { value: "carton", label: t("On the carton") },
    { value: null, label: t("Not checked") },
  ];
  const against = await choose(t("Angle and place"), options);
  if (!against) return against === null && draft.edit({ op: "placement", placement: null });
  const percent = (share) => share && Math.round(100 * share);
  const answers = [old?.angle_deg ?? 0, old?.max_skew_deg, percent(old?.max_shift)];
  const centre = (old?.centre ?? [0.5, 0.5]).map(percent);
  const titles = [
    t("Angle, in degrees clockwise"),
    t("Greatest skew, in degrees"),
    t("Greatest shift from its place, in percent"),
  ];
  for (let problem; ; ) {
    for (const [index, title] of titles.entries()) {
      answers[index] = await ask(title, {
        keys: "number",
        value: answers[index] ?? "",
        hint: t("May be left empty"),
        problem,
      });
      if (answers[index] === undefined) return undefined;
    }
    const [angle, skew, shift] = answers;
    const max_shift = shift ? shift / 100 || shift : null;
    const sides = [t("Its middle, in percent from the left"), t("Its middle, in percent from the top")];
    for (const [index, title] of shift ? sides.entries() : []) {
      centre[index] = await ask(title, { keys: "number", value: centre[index] });
      if (centre[index] === undefined) return undefined;
    }
    try {
      return await draft.edit({
        op: "placement",
        placement: {
          against,
          angle_deg: angle || 0,
          max_skew_deg: skew || null,
          centre: centre.map((each) => each / 100),
          max_shift,
        },
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem = say(error.wording);
    }
  }
}

function moreMenu(draft, extra) {
  const { recipe } = draft.state.proposal;
  return doChosen(
    choose(
      t("More"),
      [
        { label: t("Good cartons"), detail: t("Show it more that must pass"), value: () => addGood(draft) },
        ...extra,
        !recipe.code && {
          label: t("Limits of the whole label"),
          value: () => doChosen(choose(t("Limits of the whole label"), limitOptions(draft, null, recipe.limits))),
        },
        !recipe.code && {
          label: t("Angle and place"),
          detail: recipe.placement ? describePlacement(recipe.placement) : t("Not checked"),
          value: () => askPlacement(draft),
        },
        { label: t("Discard"), icon: "close", value: () => draft.discard() },
      ].filter(Boolean),
    ),
  );
}

const confirmSnapshot = () =>
  dialog(".full", (close) => [
    h("h1", t("Show the station one good label")),
    h(".stack.grow", cameraPicture()),
    h(
      ".actions",
      cancel(close),
      primary(() => close(true), t("Take photo")),
    ),
  ]);

async function addGood(draft) {
  const cartons = await get(`/recipes/${encodeURIComponent(draft.state.name)}/cartons`);
  const path = (more = "") => `/teach/good${more}?draft=${draft.state.key}`;
  const picked = new Set();
  const requests = await dialog(".full", (close) => {
    const pick = (carton) => {
      const element = card(carton, () => {
        if (!picked.delete(carton.id)) picked.add(carton.id);
        element.ariaPressed = picked.has(carton.id);
        use.redraw();
      });
      return element;
    };
    const fromLine = () => close([...picked].map((id) => () => post(`${path()}&record=${id}`)));
    const use = region(".slot", () => button(".primary", fromLine, enabledIf(picked.size), t("Use these")));
    return [
      h(
        ".heading",
        h("h1", t("Good cartons")),
        h("span.dim", t("Rejects that were overturned as right, then the latest passes")),
      ),
      h(
        ".stack.grow",
        cartons.length
          ? scroller(h(".gallery", cartons.map(pick)))
          : empty("picture", t("No good carton has a picture yet")),
      ),
      h(
        ".actions",
        cancel(close),
        h(".grow"),
        filePicker((file) => close([() => call("POST", path("/upload"), file)])),
        button(
          "",
          async () => (await confirmSnapshot()) && close([() => post(withCamera(path()))]),
          icon("camera"),
          t("Camera"),
        ),
        use,
      ),
    ];
  });
  if (!requests) return;
  await draft.working(t("Learning from the good cartons…"), async () => {
    // After a restart, an edit that names a lost photo must go before another photo gets its number.
    draft.update(await draft.proposed());
    const photos = [];
    for (const request of requests) photos.push((await request()).index);
    return draft.proposed([...draft.state.edits, { op: "widen", photos }], false);
  });
}

function partsPage(draft, onBack, extra) {
  const { proposal, edits } = draft.state;
  const { recipe, notes } = proposal;
  const [parts, { corners }] = [partsOf(draft), draft];
  async function onTap(point) {
    if (corners) return draft.addCorner(point);
    const part = parts.find(({ box }) => distanceTo(point, box) <= 4);
    return part ? part.open() : apply(draft, await askPrint(proposal, point, draft.takenNames));
  }
  const draw = () =>
    draft.gather(
      2,
      () => t("Tap two opposite corners of the area"),
      async (points) => apply(draft, await askArea(proposal, points, draft.takenNames)),
    );
  const undo = () => draft.working(t("Working…"), () => draft.proposed(edits.slice(0, -1)));
  const worn = recipe.tolerances.map(({ box }) => ({ kind: "tolerant", box }));
  const texts = Object.values(recipe.fields).flatMap(({ room, more_lines: more }) => [
    { kind: "field room", box: room },
    ...more.map((box) => ({ kind: "field", box })),
  ]);
  const isWhole = !recipe.code && recipe.rest === "fixed";
  return [
    h(
      ".split.aside.grow",
      flatPicture(proposal, [...parts, ...texts, ...worn], onTap, corners?.points),
      h(
        ".stack",
        keptScroller(
          "parts",
          h(
            ".stack",
            notes.map((note) => h("p.warn", say(note))),
            parts.map(({ kind, caption, text, open, more }) => partButton(kind, caption, text, open, more)),
            Object.values(recipe.fields).some(({ room }) => room) &&
              h("p.part.field", t("A text may fill the dashed outline round it")),
            worn.length > 0 &&
              h("p.part.tolerant", t("Worn places, checked less closely: {count}", { count: worn.length })),
            recipe.companions.length > 0 &&
              h(
                "p.part.ignored",
                t("Other labels that may be in view, unchecked: {count}", { count: recipe.companions.length }),
              ),
            h(
              `p.part.${isWhole ? "fixed" : "ignored"}`,
              isWhole ? t("All else must look as taught") : t("All else is ignored"),
            ),
            isWhole && fixedWords(draft, parts),
          ),
        ),
      ),
    ),
    corners
      ? draft.gathering()
      : h(
          ".actions",
          iconButton("left", t("Back"), onBack),
          iconButton("undo", t("Undo"), undo, edits.length > 0),
          !recipe.code && button("", draw, icon("draw"), t("Draw")),
          button("", () => draft.update({ page: "rules" }), t("Rules")),
          button("", () => moreMenu(draft, extra), t("More…")),
          h(".grow"),
          primary(() => tryOut(draft), t("Try it")),
        ),
  ];
}

function rulesPage(draft) {
  const { fields, rules, serials } = draft.state.proposal.recipe;
  const change = (old) => askRule(fields, (rule) => draft.edit({ op: "rule", old, new: rule }), old);
  const row = (rule) =>
    h(
      ".row",
      hasNumbers(rule)
        ? button(".item.grow", () => change(rule), twoLines(...describeRule(rule)), icon("right"))
        : h(".panel.row.grow", twoLines(...describeRule(rule))),
      iconButton("close", t("Remove"), () => draft.edit({ op: "rule", old: rule })),
    );
  const all = [...rules, ...serials];
  return [
    h(
      ".stack.grow",
      all.length
        ? keptScroller("rules", h(".stack", all.map(row)))
        : empty("audit", t("No rules"), t("Format, print and barcode are checked without any.")),
    ),
    h(
      ".actions",
      button("", () => draft.update({ page: "parts" }), t("Back")),
      h(".grow"),
      button("", () => change(), enabledIf(Object.keys(fields).length), icon("plus"), t("Add rule")),
      primary(() => tryOut(draft), t("Try it")),
    ),
  ];
}

/** `extra` are further options of its More menu. */
export function editorPage(draft, onBack, extra = []) {
  const { page } = draft.state;
  return page === "trial" ? trialPage(draft) : page === "rules" ? rulesPage(draft) : partsPage(draft, onBack, extra);
}
