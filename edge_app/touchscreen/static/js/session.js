// Who is at the screen. The station decides; this only asks at the right moments.

import { Refusal, call, get, post } from "./api.js";
import { choose } from "./dialogs.js";
import { t } from "./i18n.js";
import { ask } from "./keyboard.js";
import { roleName } from "./words.js";

const CHECK_MS = 3000;

export let session = await get("/session");
let wasTouched = false;
let changes = 0;

function accept(state) {
  const before = session;
  session = state;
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

export async function signIn(permission) {
  await checkSession();
  const name = await askName(permission);
  const demo = session.demo_users.find((user) => user.name === name);
  const hint = demo && t("Demo PIN: {pin}", demo);
  let problem;
  while (name) {
    const pin = await ask(t("PIN for {name}", { name }), { keys: "pin", hint, problem });
    if (!pin) return;
    try {
      return accept(await post("/session", { name, pin }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem = t(error.message);
    }
  }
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
