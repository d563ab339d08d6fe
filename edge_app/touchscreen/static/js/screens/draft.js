// Work in progress on a recipe. The browser keeps what was chosen and the station keeps the photos,
// so a reload, the idle lock or a look at the line loses nothing.

import { post, Refusal } from "../api.js";
import { confirm } from "../dialogs.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { t } from "../i18n.js";
import { screen, waiting } from "../widgets.js";

const LOST = "That photo is no longer held. Take it again";

const blank = () => ({
  page: null,
  key: null,
  opened: null,
  photo: null,
  name: "",
  fields: [],
  marks: [],
  unlinked: [],
  codeOnly: false,
  edits: [],
  proposal: null,
});

function stored(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

export class Draft {
  /** Taps that are being gathered as corners: {count, hint, points, onDone}, and the `photo` if it is another. */
  corners = null;
  busy = null;
  trial = null;

  constructor(name) {
    this.storedAs = `draft.${name}`;
    this.state = { ...blank(), ...stored(this.storedAs) };
    if (this.state.page === "trial") this.state.page = "parts";
  }

  /** `draw` gives the title, what stands beside it, and the page. */
  show(draw) {
    this.view = region(".screen.draft", () => {
      const [title, beside, page] = draw();
      return screen(title, beside, this.busy ?? page());
    });
    return this.view;
  }

  update(changes = {}) {
    Object.assign(this.state, changes);
    localStorage.setItem(this.storedAs, JSON.stringify(this.state));
    this.view?.redraw();
  }

  reset(kept = {}) {
    [this.corners, this.trial] = [null, null];
    this.update({ ...blank(), ...kept });
  }

  async discard() {
    const hasWork = this.state.edits.length > 0 || this.state.fields.length > 0;
    if (
      hasWork &&
      !(await confirm(t("Discard the changes?"), h("p", t("Nothing has been saved.")), t("Discard"), ".danger"))
    )
      return false;
    this.reset();
    return true;
  }

  /** `task` gives the changes to make. */
  async working(text, task, onCancel = null) {
    this.busy = [waiting(text), onCancel && h(".actions", button("", onCancel, t("Cancel")), h(".grow"))];
    this.view?.redraw();
    let changes;
    try {
      changes = await task();
    } finally {
      this.busy = null;
      this.update(changes);
    }
  }

  design(edits = this.state.edits) {
    const { name, fields, marks, unlinked, codeOnly } = this.state;
    return { name, marks, unlinked, edits, code_only: codeOnly, fields: fields.map((field) => field.request) };
  }

  /** A recipe that was opened can be opened again, after the station has been restarted. */
  async send(what, body) {
    try {
      return await post(`/teach/${this.state.key}/${what}`, body);
    } catch (error) {
      if (!(error instanceof Refusal && error.message === LOST && this.state.opened)) throw error;
      this.state.key = (await post("/teach/open", this.state.opened)).draft;
      return post(`/teach/${this.state.key}/${what}`, body);
    }
  }

  /** The changes to the state that the station's proposal makes. */
  async proposed(edits = this.state.edits, skipsUnfit = true) {
    const proposal = await this.send(`proposal?skip_unfit=${skipsUnfit}`, this.design(edits));
    return { proposal, edits: proposal.edits };
  }

  edit(edit) {
    return this.working(t("Working…"), () => this.proposed([...this.state.edits, edit], false));
  }

  gather(count, hint, onDone, photo = null) {
    this.corners = { count, hint, onDone, photo, points: [] };
    this.update();
  }

  async addCorner(point) {
    const { count, points, onDone } = this.corners;
    points.push(point);
    if (points.length === count) this.corners = null;
    this.update();
    if (points.length === count) await onDone(points);
  }

  /** In place of the usual buttons, while corners are gathered. */
  gathering() {
    const stop = () => {
      this.corners = null;
      this.update();
    };
    return h(".actions", h("p.row.grow", icon("draw"), this.corners.hint()), button("", stop, t("Cancel")));
  }

  get takenNames() {
    const { page, fields, proposal } = this.state;
    return page === "values" ? fields.map((field) => field.request.name) : Object.keys(proposal.recipe.fields);
  }
}

export const primary = (action, label, isEnabled = true) => button(".primary", action, enabledIf(isEnabled), label);

/** A menu whose options' values are what to do. */
export const doChosen = async (choosing) => (await choosing)?.();

export function filePicker(onFile) {
  const input = h("input", { type: "file", accept: "image/*", hidden: "", onchange: () => onFile(input.files[0]) });
  return [input, button("", () => input.click(), icon("upload"), t("Upload a photo"))];
}
