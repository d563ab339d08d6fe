// The line or the plant as its server pushes it, and the cover that hides it when it stops coming.

import { drawnParts, h, nodes } from "./dom.js";
import { t } from "./i18n.js";
import { empty } from "./widgets.js";

const STALE_MS = 2000;
const RECONNECT_MS = 2500;

export let live = null;
let source = null;
let heardAt = 0;
let openedAt = 0;
let wanted = false;
let feed;

/** Drawn from a part of the live view, and again only when that part changes, so taps land. */
export function following(select, draw) {
  const slot = h(".slot");
  let drawn;
  slot.refresh = () => {
    if (!live) return;
    const part = select(live) ?? null;
    const key = JSON.stringify(part);
    if (key === drawn) return;
    drawn = key;
    slot.replaceChildren(...nodes(draw(part)));
  };
  slot.refresh();
  return slot;
}

export function follow(mayLook, from) {
  feed = from;
  if (mayLook === wanted) return;
  wanted = mayLook;
  live = null;
  heardAt = performance.now();
  connect();
}

function connect() {
  source?.close();
  if (!wanted) return;
  openedAt = performance.now();
  source = new EventSource(`${feed.path}?translate`);
  source.onmessage = (event) => {
    const isFirst = !live;
    live = JSON.parse(event.data);
    heardAt = performance.now();
    if (isFirst) dispatchEvent(new Event("connected"));
    for (const slot of drawnParts(".slot")) slot.refresh?.();
    watch();
  };
}

function watch() {
  const now = performance.now();
  const cover = document.getElementById("stale");
  cover.hidden = !wanted || now - heardAt < STALE_MS;
  if (cover.hidden) return;
  const age = t("Last update {seconds} s ago. Reconnecting…", { seconds: Math.floor((now - heardAt) / 1000) });
  if (!cover.textContent.includes(age)) {
    cover.replaceChildren(empty("warning", feed.lost(), age));
  }
  if (now - openedAt > RECONNECT_MS) connect();
}

setInterval(watch, 250);
