// Camera set-up: the live picture, how good it is, and what to adjust.

import { h, icon, nodes } from "../dom.js";
import { t } from "../i18n.js";
import { cameraPicture } from "../picture.js";
import { screen } from "../widgets.js";

const adviceWords = () => ({
  no_print: t("No clear print is in view. Put a carton close in front of the camera, and focus."),
  too_dark: t("Too dark. Add light, or open the aperture."),
  glare: t("Glare hides the print. Tilt the light or the camera, or shorten the exposure."),
  blurred: t("Blurred. Focus, and shorten the exposure if the carton moves."),
  too_small: t("The print is too small. Move the camera closer, or zoom in."),
});

function meters(view) {
  const meter = (name, value, unit, fault, aim) => {
    const isBad = view.advice.includes(fault);
    return h(`.meter.panel.${isBad ? "warn" : ""}`, h(".row",
      h(".lines.grow", h("b", name), h("span.caption", aim)),
      h("span.figure.keep", value == null ? "—" : `${value}${unit}`),
      value != null && icon(isBad ? "warning" : "pass")));
  };
  const { limits } = view;
  return [
    meter(t("Sharpness"), view.sharpness, "", "blurred", `≥ ${limits.sharpness}`),
    meter(t("Glare"), view.glare_percent, "%", "glare", `≤ ${limits.glare_percent}%`),
    meter(t("Character height"), view.character_height_px, " px", "too_small", `≥ ${limits.character_height_px} px`),
    meter(t("Brightness"), view.brightness, "", "too_dark", `≥ ${limits.brightness}`),
  ];
}

export default function camera() {
  const [size, figures, advice] = [h("span.dim"), h(".stack"), h(".panel.row.advice-bar")];
  function show(view, trouble) {
    const faults = view ? view.advice.map((code) => adviceWords()[code]).join(" ") : t(trouble);
    size.textContent = view ? `${view.width} × ${view.height}` : "";
    figures.replaceChildren(...nodes(view && meters(view)));
    advice.replaceChildren(h(`p.row.${faults ? "warn" : ""}`, icon(faults ? "warning" : "pass"), h("b", faults || t("The picture is good."))));
  }
  return screen(t("Camera set-up"), size, h(".split.aside.grow", cameraPicture(show), figures), advice);
}
