// Camera set-up: the live picture, how good it is, and what to adjust.

import { h, icon, nodes } from "../dom.js";
import { t } from "../i18n.js";
import { cameraPicture } from "../picture.js";
import { screen, waiting } from "../widgets.js";
import { reasonName } from "../words.js";

const adviceWords = ({ label_type, unread }) => ({
  unread: t("The station cannot read {name}: {reasons}.", {
    name: label_type,
    reasons: unread.slice(0, 2).map(reasonName).join(", "),
  }),
  no_print: t("No print can be read. Put a carton in front of the camera."),
  too_dark: t("Too dark. Add light, or open the aperture."),
  glare: t("Glare hides the print. Tilt the light or the camera, or shorten the exposure."),
  blurred: t("Out of focus. Turn the lens until the sharpness is highest."),
  moving: t("Smeared by motion. Shorten the exposure, and add light."),
  too_small: t("The print is too small. Move the camera closer, or zoom in."),
});

function meters(view) {
  const meter = (name, value, unit, fault, aim) => {
    const isBad = view.advice.includes(fault);
    return h(
      `.meter.panel.${isBad ? "warn" : ""}`,
      h(
        ".row",
        h("b.grow", name),
        h("span.caption.keep", aim),
        h("span.figure.keep", value == null ? "—" : `${value}${unit}`),
        value != null && icon(isBad ? "warning" : "pass"),
      ),
    );
  };
  const { limits } = view;
  return [
    meter(t("Sharpness"), view.sharpness, "", "blurred", `≥ ${limits.sharpness}`),
    meter(t("Motion"), view.motion.toFixed(1), "", "moving", `≤ ${limits.motion}`),
    meter(t("Glare"), view.glare_percent, "%", "glare", `≤ ${limits.glare_percent}%`),
    meter(t("Character height"), view.character_height_px, " px", "too_small", `≥ ${limits.character_height_px} px`),
    meter(t("Brightness"), view.brightness, "", "too_dark", `≥ ${limits.brightness}`),
  ];
}

export default function camera() {
  const [size, figures, advice] = [h("span.dim"), h(".stack", waiting(t("Measuring…"))), h(".panel.row.advice-bar")];
  function show(view, trouble) {
    const faults = view
      ? view.advice
          .slice(0, 2)
          .map((code) => adviceWords(view)[code])
          .join(" ")
      : trouble;
    const good = view?.label_type
      ? t("The picture is good, and the station reads {name}.", { name: view.label_type })
      : t("The picture is good.");
    size.textContent = view ? `${view.width} × ${view.height}` : "";
    figures.replaceChildren(...nodes(view && meters(view)));
    advice.replaceChildren(
      h(`p.row.${faults ? "warn" : ""}`, icon(faults ? "warning" : "pass"), h("b", faults || good)),
    );
  }
  return screen(t("Camera set-up"), size, h(".split.aside.grow", cameraPicture(show), figures), advice);
}
