// Questions. Each resolves to its answer, or to undefined when it is cancelled.

import { button, h, icon } from "./dom.js";
import { t } from "./i18n.js";
import { keepShieldOnTop } from "./shield.js";
import { scroller, twoLines } from "./widgets.js";

/** `build` gets the function that closes the dialog with an answer. */
export function dialog(classes, build) {
  return new Promise((resolve) => {
    const close = (answer) => {
      element.remove();
      keepShieldOnTop();
      resolve(answer);
    };
    const element = h(`dialog${classes}`, { onclose: () => close(), tabindex: -1 }, build(close));
    document.body.append(element);
    element.showModal();
    keepShieldOnTop();
    // Not a button, which a scanner's Enter would press.
    (element.querySelector("input") ?? element).focus();
  });
}

export function closeDialogs() {
  for (const each of document.querySelectorAll("dialog")) each.close();
}

export const cancel = (close, label = t("Cancel")) => button("", () => close(), label);

export const tell = (title, ...content) =>
  dialog("", (close) => [
    h("h1", title),
    scroller(h(".stack", content)),
    h(
      ".actions",
      button(".primary", () => close(), t("OK")),
    ),
  ]);

/** Its button lies in the middle of the screen, away from the one that asked. */
export const confirm = (title, content, label, kind = ".primary") =>
  dialog("", (close) => [
    h("h1", title),
    scroller(h(".stack", content)),
    h(
      ".actions",
      button(kind, () => close(true), label),
      h(".grow"),
      cancel(close),
    ),
  ]);

/** Options are {value, label, detail, icon}. */
export const choose = (title, options, note) =>
  dialog(options.length > 6 ? ".wide" : "", (close) => [
    h("h1", title),
    note && h("p.dim", note),
    scroller(
      h(
        ".choices",
        options.map((option) =>
          button(
            ".item",
            () => close(option.value),
            option.icon && icon(option.icon),
            twoLines(option.label, option.detail),
          ),
        ),
      ),
    ),
    h(".actions", cancel(close)),
  ]);

/** From an object of values and their labels. */
export const optionsOf = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }));
