// Calls to the station. A refusal that nobody catches is shown by main.js.

import { language, stored } from "./i18n.js";

const TRANSLATED = { "Labelgate-Translate": "1" };
export const NO_ANSWER = stored("The station does not answer");

export class Refusal extends Error {
  constructor(status, { detail = NO_ANSWER, why = null, choices = null, picture = null }) {
    super(detail.en ?? detail);
    this.wording = why ?? detail;
    this.status = status;
    this.choices = choices;
    this.picture = picture;
  }
}

let userName = "";

/** The user whom the page shows. The station refuses a change if its session is another's. */
export const actAs = (user) => (userName = user?.name ?? "");

export async function call(method, path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const request = {
    method,
    headers: {
      ...TRANSLATED,
      "Labelgate-User": encodeURIComponent(userName),
      ...(isJson && { "Content-Type": "application/json" }),
    },
    body: isJson ? JSON.stringify(body) : body,
  };
  const response = await fetch(`/api${path}`, request).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok || answer == null) throw new Refusal(response?.status, answer ?? {});
  return answer;
}

/** Resolves once the file has come, so that a refusal is shown and a session may then end. */
export async function download(path, query) {
  const response = await fetch(`/api${path}?${new URLSearchParams({ ...query, language })}`, {
    headers: TRANSLATED,
  }).catch(() => null);
  if (!response?.ok) throw new Refusal(response?.status, (await response?.json().catch(() => null)) ?? {});
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("Content-Disposition").split('"')[1];
  link.click();
  URL.revokeObjectURL(link.href);
}

export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return call("GET", given.length ? `${path}?${new URLSearchParams(given)}` : path);
}

export const post = (path, body = {}) => call("POST", path, body);
