// Changeover: a recipe or any layout, then an order or keyed-in values. A scanner can give either.

import { get, post } from "../api.js";
import { choose, confirm, tell } from "../dialogs.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { say, t } from "../i18n.js";
import { ask, keysFor } from "../keyboard.js";
import { cameraNames, recipePicture } from "../picture.js";
import { listenForScans } from "../scanner.js";
import { disc, empty, keptScroller, screen, steps, toggle, twoLines } from "../widgets.js";
import { dateOrderNames, fieldName, jobName, recipesOf } from "../words.js";
import { jobTable } from "./job.js";

const MOST_ORDERS_SHOWN = 100;

export default async function changeover() {
  const {
    recipes,
    orders,
    problems,
    faulty_orders: faultyOrders,
    any_layout_fields: fieldTypes,
  } = await get("/choices");
  let [recipe, order, keyed, scanned, sought] = [null, null, {}, {}, ""];
  // With no recipe, the fields that are ticked stand in for one.
  const anyLayout = { name: null, fields: {}, dateOrder: null };
  const cameras = cameraNames();
  let [views, camera, count] = [{}, cameras[0], 1];
  const kind = () =>
    recipe === anyLayout
      ? { any_layout: { require: Object.keys(recipe.fields), date_order: recipe.dateOrder } }
      : { ...(recipe.views ? { views: recipe.views } : { recipe: recipe.name }), count };
  /** The labels of all the views, as if they were one recipe's. */
  function together(chosen) {
    const own = recipes.filter(({ name }) => recipesOf({ views: chosen }).includes(name));
    const fields = Object.assign({}, ...own.map((each) => each.fields));
    return { name: jobName({ views: chosen }), views: chosen, fields };
  }
  const spelt = (chosen = {}) =>
    JSON.stringify(
      Object.entries(chosen)
        .map(([name, own]) => [name, [...own].sort()])
        .sort(),
    );
  const expected = () => ({ ...keyed, ...scanned, ...order?.expected });
  const progress = () => steps([t("Recipe"), t("Values"), t("Line clearance"), t("First carton")], recipe ? 1 : 0);
  const scanHint = (text) => h(".row.grow.dim", icon("scan"), text);

  function pick(newRecipe, newOrder = null, newScanned = {}) {
    if (newRecipe !== recipe) [keyed, sought] = [{}, ""];
    count = newOrder ? (newOrder.count ?? 1) : newRecipe === recipe ? count : 1;
    [recipe, order, scanned] = [newRecipe, newOrder, newScanned];
    view.redraw();
  }

  async function onScan(text) {
    const number = text.replace(/^\]\w\w/, "");
    if (Object.hasOwn(faultyOrders, number)) return tell(t("Not offered"), h("p", say(faultyOrders[number])));
    const found = orders.find((each) => each.order === number);
    const itsRecipe = found?.views ? together(found.views) : recipes.find((each) => each.name === found?.recipe);
    if (itsRecipe) {
      sought = "";
      pick(itsRecipe, found);
      return view.querySelector('.orders [aria-pressed="true"]').scrollIntoView({ block: "nearest" });
    }
    if (found || !recipe?.name)
      return tell(
        t("That did not work"),
        h("p", t("No taught recipe has the order {order}", { order: text })),
        problems.map((problem) => h("p.dim", say(problem))),
      );
    const job = await get("/scan", { text, recipe: recipesOf(kind()).join() });
    pick(recipe, null, { ...scanned, ...job.expected });
  }

  async function keyIn(name) {
    const type = recipe.fields[name]?.format.type;
    const hint = type === "date" ? t("YYYY-MM-DD") : t("Leave empty to accept any value");
    async function check(typed) {
      const without = (values) => Object.fromEntries(Object.entries(values).filter(([key]) => key !== name));
      const others = without(keyed);
      keyed = (await post("/job/check", { ...kind(), expected: typed ? { ...others, [name]: typed } : others }))
        .expected;
      scanned = without(scanned);
    }
    await ask(fieldName(name), { keys: keysFor(type), value: expected()[name], hint, check });
    view.redraw();
  }

  async function seek() {
    sought = (await ask(t("Search the orders"), { keys: "upper", value: sought })) ?? sought;
    view.redraw();
  }

  async function start() {
    const job = await post("/job/check", { ...kind(), expected: expected() });
    const isOpen = Object.keys(job.expected).length === 0;
    const caution = isOpen && h("p.warn", t("With no expected values, a label of another batch passes too."));
    const unseen = job.any_layout && h("p.warn", t("With no recipe, only these fields and the barcodes are checked."));
    if (!(await confirm(t("Start this job?"), [jobTable(job, order?.order), unseen, caution], t("Start job")))) return;
    await post("/job/start", { ...kind(), expected: expected(), order: order?.order });
    location.assign("#job");
  }

  async function keyInCount() {
    const check = async (typed) => {
      await post("/job/check", { ...kind(), count: Number(typed || 1) });
      count = Number(typed || 1);
    };
    await ask(t("Packs in view"), { keys: "number", value: String(count), check });
    view.redraw();
  }

  function flip({ name }) {
    const before = views[camera] ?? [];
    const after = before.includes(name) ? before.filter((each) => each !== name) : [...before, name];
    const chosen = { ...views, [camera]: after };
    views = Object.fromEntries(cameras.filter((each) => chosen[each]?.length).map((each) => [each, chosen[each]]));
    view.redraw();
  }

  const hasViews = cameras.length > 1;
  const recipeCard = (each) =>
    button(
      ".card",
      () => (hasViews ? flip(each) : pick(each)),
      { "aria-pressed": hasViews ? Boolean(views[camera]?.includes(each.name)) : null },
      recipePicture(each.name),
      h("b.clip", each.name),
    );

  function cameraButton(name) {
    const turnTo = () => {
      camera = name;
      view.redraw();
    };
    const due = views[name]?.join(" + ") ?? t("Not used");
    return button(".item", turnTo, { "aria-pressed": name === camera }, icon("camera"), twoLines(name, due));
  }

  const recipeStep = () => [
    hasViews && h(".filters", cameras.map(cameraButton)),
    recipes.length
      ? h(".stack.grow", keptScroller("recipes", h(".choices.recipes", recipes.map(recipeCard))))
      : empty(
          "teach",
          t("No label has been taught"),
          null,
          button(".primary", () => location.assign("#teach"), t("Teach a label")),
        ),
    problems.length > 0 &&
      button(
        ".item.warn",
        () =>
          tell(
            t("Not offered"),
            problems.map((problem) => h("p", say(problem))),
          ),
        icon("warning"),
        h("span.grow", say(problems[0])),
        problems.length > 1 && disc(`+${problems.length - 1}`),
      ),
    h(
      ".actions",
      button("", () => location.assign("#job"), t("Cancel")),
      scanHint(hasViews ? t("Tap each camera's labels, or scan an order") : t("Tap a recipe, or scan an order")),
      hasViews
        ? button(".primary", () => pick(together(views)), enabledIf(Object.keys(views).length), t("Next"))
        : button("", () => pick(anyLayout), t("Any layout")),
    ),
  ];

  const orderButton = (each) =>
    button(
      ".item",
      () => pick(recipe, each === order ? null : each),
      { "aria-pressed": each === order },
      twoLines(each.order, Object.values(each.expected).join(" · ")),
    );

  function valueButton(name) {
    const isFromOrder = order && name in order.expected;
    const value = expected()[name];
    return button(
      ".item",
      () => isFromOrder || keyIn(name),
      h("span.grow", fieldName(name)),
      value ? h("span.value", value) : h("span.dim", t("Any")),
      icon(isFromOrder ? "lock" : "right"),
    );
  }

  function requireField(name) {
    if (name in anyLayout.fields) for (const each of [anyLayout.fields, keyed]) delete each[name];
    else anyLayout.fields[name] = { format: { type: fieldTypes[name] } };
    view.redraw();
  }

  async function chooseDateOrder() {
    const options = Object.entries(dateOrderNames()).map(([value, label]) => ({ label, value }));
    const chosen = await choose(t("Order of dates"), options);
    if (chosen) anyLayout.dateOrder = chosen === "none" ? null : chosen;
    view.redraw();
  }

  function anyLayoutStep() {
    const names = Object.keys(anyLayout.fields);
    const ticks = Object.keys(fieldTypes).map((name) =>
      toggle(names.includes(name), () => requireField(name), fieldName(name)),
    );
    const dateOrder =
      names.some((name) => fieldTypes[name] === "date") &&
      button(
        ".item",
        chooseDateOrder,
        h("span.grow", t("Order of dates")),
        h("span.dim", dateOrderNames()[anyLayout.dateOrder ?? "none"]),
        icon("right"),
      );
    return [
      h(
        ".split.aside-first.grow",
        h(".panel.stack", keptScroller("required", h(".stack", ticks))),
        h(
          ".panel.stack",
          h("h3.keep", `${t("Every label must show")} · ${t("Any layout")}`),
          names.length
            ? keptScroller("values", h(".stack", names.map(valueButton), dateOrder))
            : empty("job", t("Tick the fields that every label must show")),
        ),
      ),
      h(
        ".actions",
        button("", () => pick(null), t("Back")),
        h(".grow"),
        button(".primary", start, { disabled: names.length ? null : "" }, t("Start job")),
      ),
    ];
  }

  function valueStep() {
    const own = orders.filter((each) =>
      recipe.views ? spelt(each.views) === spelt(recipe.views) : each.recipe === recipe.name,
    );
    const packs = button(
      ".item",
      () => order || keyInCount(),
      h("span.grow", t("Packs in view")),
      h("span.value", count),
      icon(order ? "lock" : "right"),
    );
    const fitting = own.filter((each) =>
      [each.order, ...Object.values(each.expected)].join(" ").toLowerCase().includes(sought.toLowerCase()),
    );
    const shown = fitting.filter((each, index) => index < MOST_ORDERS_SHOWN || each === order);
    const leftOut =
      fitting.length > shown.length &&
      h("p.dim", t("{count} more. Search for them", { count: fitting.length - shown.length }));
    const search = button(
      ".item",
      seek,
      { "aria-pressed": sought !== "" },
      icon("search"),
      h("span.clip", sought || t("Search the orders")),
    );
    const names = [...new Set([...Object.keys(expected()), ...Object.keys(recipe.fields)])];
    return [
      h(
        ".split.aside-first.grow",
        h(
          ".panel.stack",
          own.length > 0 && search,
          shown.length
            ? keptScroller(`orders ${recipe.name} ${sought}`, h(".stack.orders", shown.map(orderButton), leftOut))
            : empty("job", t("No orders listed")),
        ),
        h(
          ".panel.stack",
          h("h3.keep", `${t("Every label must show")} · ${recipe.name}`),
          keptScroller("values", h(".stack", names.map(valueButton), packs)),
        ),
      ),
      h(
        ".actions",
        button("", () => pick(null), t("Back")),
        scanHint(t("Or scan an order or a GS1 code")),
        button(".primary", start, t("Start job")),
      ),
    ];
  }

  const view = region(".screen", () =>
    screen(t("Changeover"), progress(), recipe === anyLayout ? anyLayoutStep() : recipe ? valueStep() : recipeStep()),
  );
  listenForScans(view, onScan);
  return view;
}
