// The page at /docs, drawn from the OpenAPI description.

import { h } from "./dom.js";

const api = await (await fetch("openapi.json")).json();

function typeOf(schema) {
  const name = schema.$ref?.split("/").pop();
  if (name)
    return h("a", { href: `#${name}`, onclick: () => document.getElementById(name).setAttribute("open", "") }, name);
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return alternatives.map((each, index) => [index > 0 && " or ", typeOf(each)]);
  if (schema.items) return ["list of ", typeOf(schema.items)];
  return schema.enum?.join(" | ") ?? schema.const ?? schema.format ?? schema.type ?? "any";
}

const table = (rows) =>
  h(
    "table",
    rows.map((row) =>
      h(
        "tr",
        row.map((cell) => h("td", cell)),
      ),
    ),
  );
const content = (label, part) =>
  Object.entries(part?.content ?? {}).map(([media, { schema }]) => [label, [typeOf(schema ?? {}), ` (${media})`]]);

const operation = ({ method, path, summary, description, parameters = [], requestBody, responses }) =>
  h(
    "details.panel",
    h("summary", h("b", method.toUpperCase()), h("code", path), h("span.dim", summary)),
    h("p", description),
    table([
      ...parameters.map((each) => [
        `${each.name} (${each.in}${each.required ? ", required" : ""})`,
        typeOf(each.schema),
      ]),
      ...content("Body", requestBody),
      ...content("Reply", responses[200]),
    ]),
  );

const definition = ([name, schema]) =>
  h(
    "details.panel",
    { id: name },
    h("summary", name),
    h("p", schema.description, schema.enum?.join(" | ")),
    table(
      Object.entries(schema.properties ?? {}).map(([key, each]) => [
        key,
        typeOf(each),
        schema.required?.includes(key) ? "required" : "",
      ]),
    ),
  );

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => ({ method, path, ...details })),
);
const tags = [...new Set(operations.map((each) => each.tags[0]))];

document.body.append(
  h(
    "main",
    h("h1", `${api.info.title} API ${api.info.version}`),
    h("p", api.info.description, " ", h("a", { href: "openapi.json" }, "openapi.json")),
    tags.map((tag) => [h("h2", tag), operations.filter((each) => each.tags[0] === tag).map(operation)]),
    h("h2", "Types"),
    Object.entries(api.components.schemas).map(definition),
  ),
);
