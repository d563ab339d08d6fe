// A carton with several views or labels, taken apart into what a picture can show.

export const mainView = ({ views, reasons }) =>
  views.find((view) => view.name === reasons.find((reason) => reason.view)?.view) ?? views[0];

const isAt = (reason, label) => Boolean(reason.place) && String(reason.place) === String(label.place);

/** One view as a carton of its own. Of several labels, each is outlined as a whole. */
export function viewOf(carton, { name, picture, small_picture, labels }) {
  const reasons = carton.reasons.filter(
    (reason) => (reason.view ?? null) === name || reason.code === "labels_disagree",
  );
  if (labels.length === 1) return { ...labels[0], picture, small_picture, reasons };
  const packs = labels
    .filter((label) => label.reading.corners)
    .map((label) => ({
      corners: label.reading.corners,
      isBad: label.reasons.length > 0 || reasons.some((reason) => isAt(reason, label)),
    }));
  return { picture, small_picture, reasons, packs, reading: { fields: {}, barcodes: [] } };
}

/** The label that a reason is about, with the picture of its view. */
export function labelOf(carton, reason) {
  const view = carton.views?.find((each) => each.name === (reason.view ?? null));
  const label = view?.labels.find((each) => each.reasons.some((own) => String(own.corners) === String(reason.corners)));
  return view ? { ...label, picture: view.picture } : carton;
}
