// A wedge scanner types its code quickly and ends with Enter or Tab.

const LONGEST_PAUSE_MS = 1000;
const GS1_SEPARATOR = "\x1d";

export function listenForScans(screen, onScan) {
  let [text, typedAt] = ["", 0];
  addEventListener("keydown", function listener(event) {
    if (!screen.isConnected) return removeEventListener("keydown", listener);
    if (document.querySelector("dialog")) return;
    if (event.timeStamp - typedAt > LONGEST_PAUSE_MS) text = "";
    typedAt = event.timeStamp;
    if (text && ["Enter", "Tab"].includes(event.key)) {
      onScan(text);
      text = "";
    } else if (event.ctrlKey && event.key === "]") {
      text += GS1_SEPARATOR;
    } else if (event.key.length === 1 && !event.ctrlKey && !event.metaKey && (text || event.key !== " ")) {
      text += event.key;
    } else {
      return;
    }
    event.preventDefault();
  });
}
