// The page of all lines, which `labelgate plant` serves in the touchscreen's frame.

import { start } from "./frame.js";
import { t } from "./i18n.js";
import { banner, lines } from "./screens/plant_lines.js";
import recipes from "./screens/plant_recipes.js";
import search from "./screens/plant_search.js";
import trends from "./screens/plant_trends.js";

start({
  screens: { lines: { draw: lines }, trends: { draw: trends }, search: { draw: search }, recipes: { draw: recipes } },
  tabs: () => [
    ["lines", "line", t("Lines")],
    ["trends", "report", t("Trends")],
    ["search", "search", t("Search")],
    ["recipes", "recipes", t("Recipes")],
  ],
  banner,
  feed: { path: "/api/plant/events", lost: () => t("No connection to the plant database") },
});
