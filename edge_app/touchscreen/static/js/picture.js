// Pictures. The station sends a carton's frame as taken; turning and marking are done here.

import { get } from "./api.js";
import { button, h, icon, region, whileShown } from "./dom.js";
import { say, t } from "./i18n.js";
import { live } from "./live.js";
import { labelOf, mainView, viewOf } from "./views.js";

const KEPT = 20;
const CAMERA_PAUSE_MS = 300;
const CAMERA_STALE_MS = 5000;
const GOOD = "#2c6bdb";
const BAD = "#e5222b";
const frames = new Map();

const load = (path) =>
  new Promise((resolve) => {
    const onerror = () => {
      frames.delete(path);
      resolve(null);
    };
    h("img", { onload: (event) => resolve(event.target), onerror, src: path });
  });

function frameAt(path) {
  const loading = frames.get(path) ?? load(path);
  frames.delete(path);
  frames.set(path, loading);
  if (frames.size > KEPT) frames.delete(frames.keys().next().value);
  return loading;
}

/** From frame pixels to an upright view of the four corners, with a margin round them. */
function upright(corners, longSide, margin = 0, leastAspect = 0) {
  const [a, b, c, d] = corners;
  const axis = (p, q, r, s) => [0, 1].map((i) => (q[i] - p[i] + s[i] - r[i]) / 2);
  const [across, down] = [axis(a, b, d, c), axis(a, d, b, c)];
  const [width, height] = [Math.hypot(...across), Math.hypot(...down)];
  const centre = [0, 1].map((i) => (a[i] + b[i] + c[i] + d[i]) / 4);
  const toFrame = new DOMMatrix([...across.map((n) => n / width), ...down.map((n) => n / height), ...centre]);
  const size = [width, height].map((side) => side + 2 * margin * Math.min(width, height));
  size[0] = Math.max(size[0], leastAspect * size[1]);
  const zoom = longSide / Math.max(...size);
  const matrix = new DOMMatrix()
    .scale(zoom)
    .translate(size[0] / 2, size[1] / 2)
    .multiply(toFrame.inverse());
  return { matrix, width: size[0] * zoom, height: size[1] * zoom };
}

const places = ({ fields, barcodes }) =>
  [
    ...Object.entries(fields).map(([name, field]) => ({ name, corners: field.corners })),
    ...barcodes.map(({ name, corners }) => ({ name, corners })),
  ].filter((place) => place.corners);

function outline(context, matrix, corners, isBad, unit) {
  const box = upright(corners, 1);
  const room = Math.min(box.width, box.height, 0.2) * 0.2;
  const toCanvas = matrix.multiply(box.matrix.inverse());
  const [left, top, right, bottom] = [-room, -room, box.width + room, box.height + room];
  context.beginPath();
  for (const [x, y] of [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ]) {
    const point = toCanvas.transformPoint({ x, y });
    context.lineTo(point.x, point.y);
  }
  context.closePath();
  context.strokeStyle = isBad ? BAD : GOOD;
  context.lineWidth = (isBad ? 9 : 3.5) * unit;
  context.lineJoin = "round";
  context.stroke();
}

function painted(frame, view) {
  const canvas = h("canvas", { width: Math.round(view.width), height: Math.round(view.height) });
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "medium";
  context.setTransform(view.matrix);
  context.drawImage(frame, 0, 0);
  context.resetTransform();
  return canvas;
}

function draw(frame, carton, { field = null, whole = false, longSide = 1000 }) {
  const [right, bottom] = [frame.naturalWidth, frame.naturalHeight];
  const all = places(carton.reading);
  const focus = all.find((place) => place.name === field)?.corners;
  const label = !whole && carton.reading.corners;
  const frameCorners = cornersOf([0, 0, right, bottom]);
  const view = focus
    ? upright(focus, longSide, 0.9, 2.4)
    : label
      ? upright(label, longSide, 0.04)
      : upright(frameCorners, longSide);
  const canvas = painted(frame, view);
  const context = canvas.getContext("2d");
  const faulty = new Set(carton.reasons.map((reason) => reason.field));
  for (const { name, corners } of focus ? [] : all)
    outline(context, view.matrix, corners, faulty.has(name), longSide / 1000);
  const elsewhere = carton.reasons.filter((reason) => reason.corners && !all.some(({ name }) => name === reason.field));
  for (const { corners } of focus ? [] : elsewhere) outline(context, view.matrix, corners, true, longSide / 1000);
  for (const { corners, isBad } of carton.packs ?? []) outline(context, view.matrix, corners, isBad, longSide / 1000);
  return canvas;
}

export const cornersOf = ([left, top, right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** Not for a wrong value: the taught label's own would be taken for the right one. */
export function canBeCompared(carton, reason) {
  const { picture, reference } = labelOf(carton, reason);
  return Boolean(picture && reference && reason.corners && reason.taught_box && !(reason.field && reason.expected));
}

/** The place that a reason is about: on the taught label, and on this one. */
export function taughtBesideSeen(whole, reason) {
  const carton = labelOf(whole, reason);
  const half = (title, path, corners, isBad) => {
    const element = h(".picture");
    frameAt(path).then((frame) => {
      if (!frame) return element.append(h(".none", icon("picture")));
      const view = upright(corners, 600, 0.8, 2);
      const canvas = painted(frame, view);
      outline(canvas.getContext("2d"), view.matrix, corners, isBad, isBad ? 0.6 : 1.2);
      return element.append(canvas);
    });
    return h(".lines", h("span.caption", title), element);
  };
  return h(
    ".beside",
    half(t("Taught"), carton.reference, cornersOf(reason.taught_box), false),
    half(t("Seen"), carton.picture, reason.corners, true),
  );
}

/** The label with its fields boxed; or one `field` alone; or the `whole` frame. With `isFinal`, none is still on its way. */
export function picture(given, options = {}) {
  const carton = given.views?.length ? viewOf(given, mainView(given)) : given;
  const element = h(".picture");
  element.drawn = (async () => {
    const frame = carton.picture && (await frameAt(carton.picture));
    if (frame) element.append(draw(frame, carton, options));
    else if (carton.small_picture) element.append(h("img", { src: carton.small_picture, alt: "" }));
    else element.append(h(".none", icon("picture"), options.isFinal && t("No picture was kept")));
  })();
  return element;
}

/** All of a carton's views side by side. One is larger: that which is `chosen`, or else the first at fault. */
export function pictures(carton, { chosen = null, onChoose = null, whole = false, longSide = 1000 } = {}) {
  const options = { whole, longSide, isFinal: Boolean(onChoose) };
  if (!carton.views?.some((view) => view.name)) return picture(carton, options);
  const large = chosen ?? (carton.reasons.some((reason) => reason.view) ? mainView(carton).name : null);
  const drawn = [];
  const tiles = carton.views.map((view) => {
    const own = picture(viewOf(carton, view), { ...options, isFinal: options.isFinal && view.name === large });
    const isBad = carton.reasons.some((reason) => reason.view === view.name);
    const content = [own, h(`span.badge.tone-${isBad ? "reject" : "calm"}`, isBad && icon("reject"), view.name)];
    const classes = `.view.${view.name === large ? "large" : ""}`;
    drawn.push(own.drawn);
    return onChoose ? button(classes, () => onChoose(view.name), content) : h(classes, content);
  });
  const element = h(`.views.of-${tiles.length}.${large ? "one-large" : ""}`, tiles);
  element.drawn = Promise.all(drawn);
  return element;
}

export const recipePicture = (name) =>
  h(".picture", h("img", { loading: "lazy", src: `/api/recipes/${encodeURIComponent(name)}/picture`, alt: "" }));

let pickedCamera = null;

export const cameraNames = () => Object.keys(live?.status.cameras ?? {});

/** The camera that was last picked at this screen, or none if they have no names. */
const camera = () => (cameraNames().includes(pickedCamera) ? pickedCamera : cameraNames()[0]);

export const withCamera = (path) =>
  camera() ? `${path}${path.includes("?") ? "&" : "?"}camera=${encodeURIComponent(camera())}` : path;

/** As `livePicture`, with a button for each camera if there are several. */
export function cameraPicture(onView) {
  const names = cameraNames();
  if (names.length < 2) return livePicture(onView);
  const pick = (name) => () => {
    pickedCamera = name;
    element.redraw();
  };
  const picker = () =>
    names.map((name) => button(".item", pick(name), { "aria-pressed": name === camera() }, icon("camera"), name));
  const element = region(".stack.cameras", () => [h(".filters", picker()), livePicture(onView)]);
  return element;
}

/** The camera's picture, marked whenever it is not live. With `onView` it is measured: that gets the view, or null and the trouble. */
function livePicture(onView) {
  const path = withCamera(onView ? "/camera" : "/camera/picture");
  const canvas = h("canvas");
  const notice = h(
    ".notice-over",
    { hidden: "" },
    h("span.badge.tone-warning", icon("pause"), t("Not live: an earlier picture")),
  );
  const absent = h(".none", icon("camera"), t("Waiting for a picture"));
  const element = h(".picture", absent, canvas, notice);
  let staleTimer;
  whileShown(element, CAMERA_PAUSE_MS, async () => {
    try {
      const view = await get(path);
      const bitmap = await createImageBitmap(
        new Blob([Uint8Array.from(atob(view.jpeg), (byte) => byte.charCodeAt(0))]),
      );
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
      [absent.hidden, notice.hidden] = [true, view.is_live];
      clearTimeout(staleTimer);
      staleTimer = setTimeout(() => (notice.hidden = !canvas.width), CAMERA_STALE_MS);
      if (element.isConnected) onView?.(view);
    } catch (error) {
      [canvas.width, absent.hidden, notice.hidden] = [0, false, true];
      absent.replaceChildren(icon("camera"), say(error.wording));
      onView?.(null, say(error.wording));
    }
  });
  return element;
}
