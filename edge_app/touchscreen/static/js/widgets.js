// Small pieces that several screens use.

import { button, h, icon, iconButton, svg } from "./dom.js";
import { t } from "./i18n.js";

export const screen = (title, beside, ...content) => h(".screen", h(".heading", h("h1.clip", title), beside), content);

export const empty = (symbol, title, text, ...more) =>
  h(".empty", icon(symbol), h("h2", title), text && h("p", text), more);

export const waiting = (text) => h(".empty", h(".spinner"), h("p", text));

export const twoLines = (first, second) => h(".lines.grow", h("b", first), second && h("span.caption", second));

export const badge = (tone, symbol, text) => h(`span.badge.tone-${tone}`, icon(symbol), text);

export const disc = (content) => h("span.disc", content);

export const figure = (name, value) => h(".lines", h("span.caption", name), h("span.figure", value));

/** A curve from 0 to `top`, with a dashed line at its limit if it has one. */
export function chart(points, top, limit) {
  const y = (value) => 100 * Math.max(0, 1 - value / top);
  const curve = points.map((value, index) => `${(100 * index) / Math.max(1, points.length - 1)},${y(value)}`).join(" ");
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    points.length > 1 && svg("polygon", { class: "area", points: `0,100 ${curve} 100,100` }),
    limit != null && svg("path", { class: "limit", d: `M0 ${y(limit)}H100` }),
    svg("polyline", { class: "curve", points: curve }),
  );
}

export const toggle = (isOn, action, ...content) =>
  button(".item", action, { "aria-pressed": isOn }, h("span.tick", icon("check")), content);

export const steps = (names, current) =>
  h(
    "ol.steps",
    names.map((name, index) =>
      h(
        "li",
        { "aria-current": index === current ? "step" : null },
        disc(index < current ? icon("check") : index + 1),
        name,
      ),
    ),
  );

export function table(headings, rows) {
  const cell = (tag) => (content) => (["TD", "TH"].includes(content?.tagName) ? content : h(tag, content));
  return h(
    "table",
    headings && h("thead", h("tr", headings.map(cell("th")))),
    h(
      "tbody",
      rows.map((row) => h("tr", row.map(cell("td")))),
    ),
  );
}

/** A scroller that keeps its place when the region round it is drawn again with the same key. */
export function keptScroller(key, ...content) {
  const element = scroller(...content);
  element.firstChild.dataset.key = key;
  return element;
}

/** Gloves cannot swipe, so whatever overflows gets buttons. */
export function scroller(...content) {
  const inner = h("", content);
  const view = h(".window", inner);
  const page = (direction) => () => view.scrollBy({ top: direction * 0.8 * view.clientHeight });
  const [up, down] = [iconButton("up", t("Up"), page(-1)), iconButton("down", t("Down"), page(1))];
  for (const arrow of [up, down]) arrow.classList.add("repeats");
  const arrows = h(".arrows", { hidden: "" }, up, down);
  const update = () => {
    arrows.hidden = view.scrollHeight <= view.clientHeight + 1;
    up.disabled = view.scrollTop < 1;
    down.disabled = view.scrollTop + view.clientHeight >= view.scrollHeight - 1;
  };
  view.addEventListener("scroll", update);
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  observer.observe(view);
  observer.observe(inner);
  return h(".scroller", view, arrows);
}
