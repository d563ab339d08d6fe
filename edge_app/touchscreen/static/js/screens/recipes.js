// The recipes: open one to change it, compare its versions, or go back to one.

import { get, post } from "../api.js";
import { changeList } from "../changes.js";
import { cancel, choose, confirm, dialog } from "../dialogs.js";
import { button, h } from "../dom.js";
import { minute } from "../format.js";
import { say, stored, t } from "../i18n.js";
import { askReason } from "../keyboard.js";
import { recipePicture } from "../picture.js";
import { badge, empty, keptScroller, scroller, waiting } from "../widgets.js";
import { Draft, doChosen } from "./draft.js";
import { editorPage } from "./recipe_editor.js";
import { tryOut } from "./recipe_trial.js";

const draft = new Draft("recipe");
const { state } = draft;

/** With a `version`, it is that one that would go into service. */
async function open(name, version = null) {
  if (!(await draft.discard())) return false;
  await draft.working(t("Opening the recipe…"), async () => {
    const opened = { name, version };
    Object.assign(state, { name, opened, key: (await post("/teach/open", opened)).draft });
    return { ...(await draft.proposed()), page: "parts" };
  });
  return true;
}

const goBackTo = async (name, version) => (await open(name, version)) && tryOut(draft);

const versionOption = ({ version, time, who, why, is_in_service }) => ({
  value: version,
  label: `${t("Version")} ${version}${is_in_service ? ` · ${t("In service")}` : ""}`,
  detail: [minute(time), who, why && t(why)].filter(Boolean).join(" · "),
});

async function showVersions(name) {
  const path = `/recipes/${encodeURIComponent(name)}`;
  const versions = await get(`${path}/versions`);
  const chosen = await choose(t("Versions"), versions.map(versionOption));
  const current = versions.find((each) => each.is_in_service)?.version;
  // The one in service is shown against the one before it.
  let other =
    chosen &&
    (chosen === current ? (versions.find((each) => each.version < chosen)?.version ?? chosen) : (current ?? chosen));
  while (other) {
    const changes = await get(`${path}/difference`, { old: other, new: chosen });
    const title = t("From version {old} to {new}", { old: other, new: chosen });
    const answer = await dialog(".wide", (close) => [
      h("h1", title),
      scroller(h(".stack", changeList(changes))),
      h(
        ".actions",
        cancel(close, t("Close")),
        versions.length > 2 && button("", () => close("compare"), t("Compare with…")),
        h(".grow"),
        chosen !== current &&
          button(".primary", () => close("restore"), t("Go back to version {version}", { version: chosen })),
      ),
    ]);
    if (answer === "restore") return goBackTo(name, chosen);
    other =
      answer &&
      (await choose(t("Compare with…"), versions.filter((each) => each.version !== chosen).map(versionOption)));
  }
  return undefined;
}

async function retire(name) {
  const title = t("Retire {name}", { name });
  const why = await askReason(title, [stored("It is no longer made"), stored("Another recipe serves it")]);
  const warning = h("p", t("Its labels will be rejected as unknown. Its versions and records are kept."));
  if (!why || !(await confirm(title, warning, t("Retire"), ".danger"))) return;
  await post("/recipes/retire", { name, why });
  draft.reset();
}

function tapped({ name, version, is_edited, problem }) {
  if (!is_edited && !problem) return open(name);
  return doChosen(
    choose(
      name,
      [
        !problem && {
          label: t("Look at the edit"),
          detail: t("To approve it"),
          value: async () => (await open(name)) && tryOut(draft),
        },
        version && { label: t("Go back to version {version}", { version }), value: () => goBackTo(name, version) },
      ].filter(Boolean),
      problem ? say(problem) : t("A recipe's file was edited"),
    ),
  );
}

const recipeCard = (each) =>
  button(
    ".card",
    () => tapped(each),
    recipePicture(each.name),
    h(
      ".marks",
      each.problem
        ? badge("reject", "reject", t("Cannot be used"))
        : each.is_edited && badge("warning", "warning", t("File edited")),
    ),
    h(".row", h("b.clip", each.name), each.version && h("span.caption.keep", `${t("Version")} ${each.version}`)),
  );

function listPage() {
  const page = h(".stack.grow", waiting());
  get("/recipes").then((recipes) =>
    page.replaceChildren(
      recipes.length
        ? keptScroller("recipes", h(".choices.recipes", recipes.map(recipeCard)))
        : empty(
            "teach",
            t("No label has been taught"),
            null,
            button(".primary", () => location.assign("#teach"), t("Teach a label")),
          ),
    ),
  );
  return page;
}

export default () =>
  draft.show(() => {
    if (!state.page) return [t("Recipes"), null, listPage];
    const versions = { label: t("Versions"), detail: t("Compare, or go back"), value: () => showVersions(state.name) };
    const retiring = { label: t("Retire"), detail: t("Take it out of service"), value: () => retire(state.name) };
    const { edits, opened } = state;
    const standing = [
      opened.version && `${t("Version")} ${opened.version}`,
      edits.length > 0 && t("Changes not yet approved: {count}", { count: edits.length }),
    ];
    return [
      state.name,
      h("span.dim.nowrap", standing.filter(Boolean).join(" · ")),
      () => editorPage(draft, () => draft.discard(), [versions, retiring]),
    ];
  });
