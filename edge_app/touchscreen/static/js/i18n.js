// English is the source text. The station's catalog has the Chinese, and the names of its codes.

const { zh: chinese, names } = await (await fetch("words.json")).json();
export let language = "en";

export function useLanguage(stationDefault) {
  language = localStorage.getItem("language") ?? stationDefault;
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
}

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  useLanguage();
}

const filled = (text, values) =>
  text.replace(/\{(\w+)\}/g, (whole, name) => (Object.hasOwn(values, name) ? values[name] : whole));

export const t = (text, values = {}) =>
  filled(language === "zh" && Object.hasOwn(chinese, text) ? chinese[text] : text, values);

/** Marks English that is stored as it is, and translated wherever it is shown. */
export const stored = (text) => text;

export const namesOf = (kind) => () =>
  Object.fromEntries(Object.entries(names[kind]).map(([code, name]) => [code, t(name)]));

/** The station sends each message in every language, so a switch needs no new request. */
export const say = (message) => message[language] ?? t(message);
