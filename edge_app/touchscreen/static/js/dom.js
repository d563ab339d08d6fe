// Building elements. Children that are strings become text nodes, so label text stays text.

import { PATHS } from "./icons.js";

function fill(element, children) {
  const [first] = children;
  if (first?.constructor === Object) {
    children.shift();
    for (const [name, value] of Object.entries(first)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null) element.setAttribute(name, value);
    }
  }
  element.append(...nodes(children));
  return element;
}

export const nodes = (children) =>
  [children].flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/** h("p.dim.clip", {attributes}, ...children). A selector without a tag is a div. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  return fill(element, children);
}

export const svg = (tag, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), children);

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));

/** While its action runs it stays lit and ignores more taps. */
export function button(classes, action, ...children) {
  const element = h(`button${classes}`, ...children);
  element.addEventListener("click", async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await action(element);
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

export const iconButton = (name, label, action, enabled = true) =>
  button(".square", action, { "aria-label": label, disabled: enabled ? null : "" }, icon(name));

export const enabledIf = (condition) => ({ disabled: condition ? null : "" });

/** A part of a screen that draws itself again when its `redraw` is called. */
export function region(selector, draw) {
  const element = h(selector);
  const windows = () => [...element.querySelectorAll(".window[data-key]")];
  const places = new Map();
  element.redraw = () => {
    for (const view of windows()) places.set(view.dataset.key, view.scrollTop);
    element.replaceChildren(...nodes(draw()));
    for (const view of windows()) view.scrollTop = places.get(view.dataset.key) ?? 0;
  };
  element.redraw();
  return element;
}

/** @returns {(Element & {redraw?: () => void, refresh?: () => void})[]} Some are regions, or follow the line. */
export const drawnParts = (selector) => [...document.querySelectorAll(selector)];

/** Calls `step` again and again for as long as the element is on the page. */
export async function whileShown(element, pauseMs, step) {
  do {
    await step();
    await new Promise((resume) => setTimeout(resume, pauseMs));
  } while (element.isConnected);
}
