// The frame round every screen: navigation, banner, language and user.

import { Refusal } from "./api.js";
import { choose, closeDialogs, tell } from "./dialogs.js";
import { button, drawnParts, h, icon, nodes } from "./dom.js";
import { language, say, switchLanguage, t, useLanguage } from "./i18n.js";
import { follow, live } from "./live.js";
import { checkSession, may, session, signIn, signOut, whoMay } from "./session.js";
import { empty, waiting } from "./widgets.js";
import { roleName } from "./words.js";

const put = (selector, ...children) => document.querySelector(selector).replaceChildren(...nodes(children));
const currentName = () =>
  Object.hasOwn(site.screens, location.hash.slice(1)) ? location.hash.slice(1) : site.tabs()[0][0];
let site;
let visits = 0;
let couldLook = session.may_look;

function drawFrame() {
  const current = site.screens[currentName()].tab ?? currentName();
  put(
    "nav",
    h("img", { src: "logo.svg", alt: "Labelgate" }),
    site
      .tabs()
      .map(([name, symbol, label]) =>
        button("", () => goTo(name), { "aria-current": name === current ? "page" : null }, icon(symbol), label),
      ),
  );
  const { user } = session;
  put(
    "header",
    live ? site.banner() : h(".banner.tone-calm"),
    button(".square", changeLanguage, language === "zh" ? "EN" : "中文"),
    user
      ? button(
          ".user",
          userMenu,
          icon("user"),
          h(".lines", h("b.clip", user.name), h("span.caption", roleName(user.role))),
        )
      : button(".user", () => signIn(), icon("lock"), t("Sign in")),
  );
}

function changeLanguage() {
  switchLanguage();
  drawFrame();
  // A screen that can draw itself again keeps what has been entered on it.
  const [shown] = drawnParts("main .screen");
  return shown?.redraw ? shown.redraw() : drawScreen();
}

/** A tap on the tab that is open loads its list again. */
const goTo = (name) => (name === currentName() ? drawScreen() : location.assign(`#${name}`));

async function userMenu() {
  const chosen = await choose(session.user.name, [
    { value: () => signIn(), label: t("Switch user"), icon: "user" },
    { value: signOut, label: t("Sign out"), icon: "lock" },
  ]);
  await chosen?.();
}

function content({ draw, needs }) {
  const locked = (text) =>
    empty(
      "lock",
      t("Sign in first"),
      text,
      button(".primary", () => signIn(needs), t("Sign in")),
    );
  if (!session.may_look) return locked();
  if (needs && !may(needs)) return locked(whoMay(needs));
  return live ? draw() : waiting(t("Connecting…"));
}

async function drawScreen() {
  const visit = ++visits;
  put("main");
  let drawn;
  try {
    drawn = await content(site.screens[currentName()]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    drawn = empty(
      "warning",
      t("That did not work"),
      say(error.wording),
      button(".primary", drawScreen, t("Try again")),
    );
  }
  if (visit === visits) put("main", drawn);
}

function draw() {
  drawFrame();
  return drawScreen();
}

addEventListener("hashchange", draw);
addEventListener("connected", draw);
addEventListener("session", () => {
  if (!session.user) closeDialogs();
  follow(session.may_look, site.feed);
  drawFrame();
  // An open screen is left alone, because signing in is often one step of a task on it.
  if (site.screens[currentName()].needs || couldLook !== session.may_look) drawScreen();
  couldLook = session.may_look;
});
addEventListener("unhandledrejection", async (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (event.reason.status === 401) await checkSession();
  const { picture, wording } = event.reason;
  tell(t("That did not work"), picture && h("img.place", { src: picture, alt: "" }), h("p.sentence", say(wording)));
});

/** `given` has the `screens` by name, their `tabs`, the `banner`, and the `feed` of live views. */
export function start(given) {
  site = given;
  useLanguage(session.language);
  follow(session.may_look, site.feed);
  draw();
}
