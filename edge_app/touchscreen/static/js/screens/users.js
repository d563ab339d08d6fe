// Users, for an admin.

import { call, get, post } from "../api.js";
import { choose, optionsOf } from "../dialogs.js";
import { button, h, icon, region } from "../dom.js";
import { stored, t } from "../i18n.js";
import { ask, askReason } from "../keyboard.js";
import { checkSession, may } from "../session.js";
import { badge, screen, scroller, twoLines } from "../widgets.js";
import { roleName, roleNames } from "../words.js";

const askRole = () => choose(t("Role"), optionsOf(roleNames()));

async function askNewPin() {
  for (let problem; ; ) {
    const pin = await ask(t("New PIN"), { keys: "pin", hint: t("6 to 12 digits"), problem });
    if (!pin) return undefined;
    problem = t("A PIN has 6 to 12 digits");
    if (!/^\d{6,12}$/.test(pin)) continue;
    const again = await ask(t("The PIN once more"), { keys: "pin" });
    if (again === undefined || again === pin) return again;
    problem = t("The two PINs differ");
  }
}

async function add() {
  const name = await ask(t("Name"), { check: (name) => name && post("/users/check", { name }) });
  const role = name && (await askRole());
  const pin = role && (await askNewPin());
  if (pin) await post("/users", { name, role, pin });
}

async function change(user) {
  const asking = (key, question) => async () => {
    const answer = await question();
    return answer && { [key]: answer };
  };
  const chosen = await choose(user.name, [
    { label: t("New PIN"), value: asking("pin", askNewPin) },
    { label: t("Change role"), value: asking("role", askRole) },
    { label: user.is_active ? t("Disable") : t("Enable"), value: () => ({ is_active: !user.is_active }) },
    ...(user.is_locked_out ? [{ label: t("Lift the lock-out"), value: () => ({}) }] : []),
  ]);
  const changes = await chosen?.();
  const why =
    changes &&
    (await askReason(t("Reason"), [stored("Forgotten PIN"), stored("New duties"), stored("Left the plant")]));
  if (why) await call("PATCH", "/users", { name: user.name, why, ...changes });
}

export default async function users() {
  let accounts = await get("/users");
  const thenReload = (action) => async () => {
    await action();
    await checkSession();
    if (may("manage_users")) accounts = await get("/users");
    view.redraw();
  };
  const account = (user) =>
    button(
      ".item",
      thenReload(() => change(user)),
      icon("user"),
      twoLines(user.name, roleName(user.role)),
      !user.is_active && badge("calm", "pause", t("Disabled")),
      user.is_locked_out && badge("warning", "lock", t("Locked out")),
    );
  const view = region(".screen", () =>
    screen(
      t("Users"),
      null,
      h(".stack.grow", scroller(h(".choices.accounts", accounts.map(account)))),
      h(
        ".actions",
        h("p.dim.grow", t("Users are disabled, never deleted, so that every signature keeps its owner.")),
        button(".primary", thenReload(add), icon("plus"), t("Add user")),
      ),
    ),
  );
  return view;
}
