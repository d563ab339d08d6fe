// Who is at the screen. The station decides; this only asks at the right moments.

import { actAs, call, get, post } from "./api.js";
import { cancel, choose, dialog } from "./dialogs.js";
import { button, enabledIf, h, region } from "./dom.js";
import { t } from "./i18n.js";
import { ask } from "./keyboard.js";
import { scroller } from "./widgets.js";
import { roleName } from "./words.js";

const CHECK_MS = 3000;

export let session = await get("/session");
let wasTouched = false;
let changes = 0;
actAs(session.user);

function accept(state) {
  const before = session;
  session = state;
  actAs(state.user);
  if (before.may_look === state.may_look && JSON.stringify(before.user) === JSON.stringify(state.user)) return;
  changes += 1;
  dispatchEvent(new Event("session"));
}

export async function checkSession() {
  const known = changes;
  const asking = wasTouched && session.user ? post("/session/activity") : get("/session");
  wasTouched = false;
  const state = await asking.catch(() => null);
  // An answer from before a sign-in must not undo it.
  if (state && known === changes) accept(state);
}

export const may = (permission, role = session.user?.role) => Boolean(session.permissions[role]?.includes(permission));

export function whoMay(permission) {
  const roles = Object.keys(session.permissions).filter((role) => may(permission, role));
  return t("This needs the role: {roles}", { roles: roles.map(roleName).join(" / ") });
}

/** True at once if the user may; otherwise after someone who may has signed in. */
export async function allowed(permission) {
  if (!may(permission)) await signIn(permission);
  return may(permission);
}

/** Whoever has to sign in for the task is signed out after it, and the user before goes on. */
export async function stepIn(permission, task) {
  if (may(permission)) return task();
  await signIn(permission, true);
  if (!may(permission)) return undefined;
  try {
    return await task();
  } finally {
    accept(await post("/session/hand-back"));
  }
}

/** True once signed. The button names the signer. `content` gets a function that draws it again. */
export async function sign(permission, title, content, isComplete = () => true) {
  return (
    (await allowed(permission)) &&
    dialog("", (close) => {
      const switchUser = async () => {
        await signIn(permission);
        body.redraw();
      };
      const body = region(".slot", () => [
        scroller(
          h(
            ".stack",
            content(() => body.redraw()),
          ),
        ),
        h(
          ".actions",
          button(
            ".primary.signature",
            () => close(true),
            enabledIf(isComplete()),
            h("span.clip", t("Sign as {name}", session.user)),
          ),
          button("", switchUser, t("Not me")),
          cancel(close),
        ),
      ]);
      return [h("h1", title), body];
    })
  );
}

export async function signIn(permission, stepsIn = false) {
  await checkSession();
  const name = await askName(permission);
  const demo = session.demo_users.find((user) => user.name === name);
  const hint = demo && t("Demo PIN: {pin}", demo);
  const check = async (pin) => pin && accept(await post("/session", { name, pin, steps_in: stepsIn }));
  if (name) await ask(t("PIN for {name}", { name }), { keys: "pin", hint, check });
}

function askName(permission) {
  if (!session.people) return ask(t("Your name"));
  const people = session.people.filter((person) => !permission || may(permission, person.role));
  const options = people.map(({ name, role }) => ({ value: name, label: name, detail: roleName(role), icon: "user" }));
  const nobody = `${t("There are no users yet. Add the first on the station's computer:")} labelgate users add NAME --role admin`;
  return choose(t("Sign in"), options, session.people.length ? permission && whoMay(permission) : nobody);
}

export const signOut = async () => accept(await call("DELETE", "/session"));

for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (wasTouched = true), true);
setInterval(checkSession, CHECK_MS);
