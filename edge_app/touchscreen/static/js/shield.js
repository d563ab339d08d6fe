// The second half of a double tap must not answer whatever the first one brought up.
// So the place of a tap is covered for a moment, except on keys that are meant to repeat.

import { h } from "./dom.js";

const shield = h(".shield", { onanimationend: lower, onmousedown: (event) => event.preventDefault() });
let isUp = false;

function lower() {
  isUp = false;
  shield.remove();
}

/** Only what lies in the topmost dialog can be tapped, so the shield has to lie there too. */
export function keepShieldOnTop() {
  if (isUp) ([...document.querySelectorAll("dialog")].at(-1) ?? document.body).append(shield);
}

addEventListener(
  "click",
  ({ target, pointerType, clientX, clientY }) => {
    if (!pointerType || !(target instanceof Element && target.closest("button:not(.repeats), .flat"))) return;
    Object.assign(shield.style, { left: `${clientX}px`, top: `${clientY}px` });
    isUp = true;
    keepShieldOnTop();
  },
  true,
);
