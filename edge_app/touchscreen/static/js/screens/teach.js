// Teaching a label by touch: a photo and its values. From there on it is a recipe like any other.

import { call, post, Refusal } from "../api.js";
import { describeFormat } from "../changes.js";
import { choose, confirm } from "../dialogs.js";
import { button, h, icon } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../keyboard.js";
import { live } from "../live.js";
import { cameraPicture, withCamera } from "../picture.js";
import { empty, keptScroller, scroller, steps } from "../widgets.js";
import { fieldName, markKinds } from "../words.js";
import { Draft, doChosen, filePicker, primary } from "./draft.js";
import { editorPage, partButton } from "./recipe_editor.js";
import { askArea, askFormat, askPrint, askTyped, asName, flatPicture, settled } from "./teach_fields.js";

const draft = new Draft("teach");
const { state } = draft;

/** Places are of no use on another picture, but the name and the rules are. */
const begin = (request) =>
  draft.working(t("Reading the label…"), async () => {
    const photo = await request;
    const edits = state.edits.filter(({ op }) => ["rule", "placement"].includes(op));
    return { page: "values", key: photo.draft, photo, fields: [], marks: [], unlinked: [], proposal: null, edits };
  });

const photoPage = () => [
  h(
    ".split.aside.grow",
    cameraPicture(),
    h(
      ".panel.stack",
      empty(
        "camera",
        t("Show the station one good label"),
        t("Put the carton in front of the camera, with the whole label in view."),
      ),
    ),
  ),
  h(
    ".actions",
    state.photo && button("", () => draft.update({ page: "values" }), t("Keep the last photo")),
    h(".grow"),
    filePicker((file) => begin(call("POST", withCamera("/teach/upload"), file))),
    primary(() => begin(post(withCamera("/teach/snapshot"))), t("Take photo")),
  ),
];

function add({ field = null, mark = null }) {
  if (field) draft.update({ fields: [...state.fields, field] });
  if (mark) draft.update({ marks: [...state.marks, mark] });
}

function fieldMenu(field) {
  const { name, text } = field.request;
  const others = state.unlinked.filter((each) => each !== name);
  const isUnlinked = others.length < state.unlinked.length;
  async function change(changes) {
    const request = { ...field.request, ...changes };
    const { format } = await post("/teach/format", request);
    const changed = format ? { ...field, request, format } : await settled({ ...field, request });
    if (changed) draft.update({ fields: state.fields.map((each) => (each === field ? changed : each)) });
  }
  const retype = () =>
    ask(t("As printed"), {
      keys: "upper",
      value: text.replaceAll("\n", "\\n"),
      // The correction wins over a format that came from the misreading. 409 says that the two do not fit.
      check: (typed) =>
        typed &&
        change({ text: typed }).catch((error) => {
          if (!(error instanceof Refusal && error.status === 409 && field.request.pattern)) throw error;
          return change({ text: typed, pattern: null });
        }),
    });
  const addLine = () =>
    ask(t("The next line"), {
      keys: "upper",
      check: (line) => line && change({ text: `${text}\n${line}`, type: "text", pattern: null }),
    });
  return doChosen(
    choose(fieldName(name), [
      { label: t("Format"), detail: describeFormat(field.format), value: () => askFormat(field.format, change) },
      { label: t("Correct it"), detail: text, value: retype },
      { label: t("Add a line"), detail: t("For text of several lines"), value: addLine },
      {
        label: isUnlinked ? t("Must equal the barcode") : t("Need not equal the barcode"),
        value: () => draft.update({ unlinked: isUnlinked ? others : [...others, name] }),
      },
      {
        label: t("Remove"),
        icon: "close",
        value: () => draft.update({ fields: state.fields.filter((each) => each !== field), unlinked: others }),
      },
    ]),
  );
}

const markMenu = (mark) =>
  doChosen(
    choose(mark.text || t("An area"), [
      {
        label: t("Remove"),
        icon: "close",
        value: () => draft.update({ marks: state.marks.filter((each) => each !== mark) }),
      },
    ]),
  );

async function outline() {
  const whole = h("img", { src: `/api/teach/${state.key}/whole` });
  await whole.decode();
  const photo = { picture: whole.src, width: whole.naturalWidth, height: whole.naturalHeight, lines: [] };
  const hint = () => t("Tap the label's four corners, clockwise from its top left");
  draft.gather(4, hint, (corners) => begin(post(`/teach/${state.key}/outline`, { corners })), photo);
}

const moreMenu = () =>
  doChosen(
    choose(t("More"), [
      {
        label: t("Type a value"),
        detail: t("As printed"),
        value: async () => add({ field: await askTyped(null, draft.takenNames) }),
      },
      { label: t("Outline the label"), detail: t("If it was not found rightly"), value: outline },
      state.codeOnly
        ? {
            label: t("A whole label"),
            detail: t("All of it is checked"),
            value: () => draft.update({ codeOnly: false }),
          }
        : {
            label: t("Code only"),
            detail: t("No label: nothing but the values is checked"),
            value: () => draft.update({ codeOnly: true, marks: [] }),
          },
      { label: t("Discard"), icon: "close", value: () => draft.discard() },
    ]),
  );

async function learn() {
  const noFields = () =>
    confirm(
      t("Teach it with no fields?"),
      h("p", t("No value is read. All of its print must look as taught.")),
      t("Next"),
    );
  if (!state.fields.length && !(await noFields())) return;
  const name = asName(await ask(t("Name of the recipe"), { value: state.name }));
  if (!name) return;
  const exists = name !== state.name && live.status.recipes.includes(name);
  if (
    exists &&
    !(await confirm(t("This recipe exists"), t("Approving makes its next version. Earlier ones are kept."), t("Next")))
  )
    return;
  state.name = name;
  await draft.working(t("Learning the label…"), async () => ({ ...(await draft.proposed()), page: "parts" }));
}

function valuesPage() {
  const { photo, fields, marks, codeOnly } = state;
  async function accept() {
    const accepted = [];
    for (const field of photo.suggested) accepted.push(await settled(field));
    draft.update({ fields: accepted.filter(Boolean) });
  }
  const isOffered = !fields.length && !marks.length && photo.suggested.length > 0;
  const offer = ({ request }) =>
    h(".row", h("span.caption.clip.grow", fieldName(request.name)), h("span.value", request.text));
  const hint = isOffered
    ? [
        h("h2", t("Tap a value")),
        h("p.dim", t("Found these. Use them, or tap each value yourself.")),
        scroller(h(".stack", photo.suggested.map(offer))),
      ]
    : empty(
        "teach",
        t("Tap a value"),
        photo.lines.length
          ? t("Tap each value on the label that must be checked.")
          : t("No print was found. Outline the label, or type a code, under More."),
      );
  const rows = [
    ...fields.map((field) =>
      partButton(
        "field",
        `${fieldName(field.request.name)} · ${describeFormat(field.format)}`,
        field.request.text,
        () => fieldMenu(field),
      ),
    ),
    ...marks.map((mark) =>
      partButton(mark.kind, markKinds()[mark.kind][0], mark.text || t("An area"), () => markMenu(mark)),
    ),
  ];
  const parts = [...(isOffered ? photo.suggested : fields).map(({ box }) => ({ kind: "field", box })), ...marks];
  const { corners } = draft;
  const onTap = async (point) =>
    corners ? draft.addCorner(point) : add(await askPrint(photo, point, draft.takenNames));
  const draw = () =>
    draft.gather(
      2,
      () => t("Tap two opposite corners of the area"),
      async (points) => add(await askArea(photo, points, draft.takenNames)),
    );
  return [
    h(
      ".split.aside.grow",
      flatPicture(corners?.photo ?? photo, corners?.photo ? [] : parts, onTap, corners?.points),
      h(
        ".panel.stack",
        codeOnly && h("b.warn", t("Code only")),
        rows.length ? keptScroller("values", h(".stack", rows)) : hint,
      ),
    ),
    corners
      ? draft.gathering()
      : h(
          ".actions",
          button("", () => draft.update({ page: null }), t("Back")),
          button("", draw, icon("draw"), t("Draw")),
          button("", moreMenu, t("More…")),
          h(".grow"),
          isOffered && button("", learn, t("No fields")),
          isOffered ? primary(accept, t("Use these")) : primary(learn, t("Next"), fields.length > 0 || !codeOnly),
        ),
  ];
}

export default () =>
  draft.show(() => {
    const step = { null: 0, values: 1, trial: 3 }[state.page] ?? 2;
    const page = [photoPage, valuesPage][step] ?? (() => editorPage(draft, () => draft.update({ page: "values" })));
    return [t("Teach a label"), steps([t("Photo"), t("Values"), t("Parts and rules"), t("Trial")], step), page];
  });
