// The station's touchscreen.

import { banner } from "./banner.js";
import { start } from "./frame.js";
import { t } from "./i18n.js";
import audit from "./screens/audit.js";
import camera from "./screens/camera.js";
import catalog from "./screens/catalog.js";
import challenge from "./screens/challenge.js";
import changeover from "./screens/changeover.js";
import job from "./screens/job.js";
import line from "./screens/line.js";
import more from "./screens/more.js";
import plc from "./screens/plc.js";
import recipes from "./screens/recipes.js";
import report from "./screens/report.js";
import { review, search } from "./screens/search.js";
import teach from "./screens/teach.js";
import users from "./screens/users.js";

const screens = {
  line: { draw: line },
  job: { draw: job },
  changeover: { draw: changeover, tab: "job", needs: "operate" },
  review: { draw: review },
  challenge: { draw: challenge },
  search: { draw: search },
  more: { draw: more },
  teach: { draw: teach, tab: "more", needs: "teach" },
  recipes: { draw: recipes, tab: "more", needs: "teach" },
  catalog: { draw: catalog, tab: "more", needs: "teach" },
  report: { draw: report, tab: "more" },
  camera: { draw: camera, tab: "more", needs: "set_up" },
  plc: { draw: plc, tab: "more", needs: "set_up" },
  users: { draw: users, tab: "more", needs: "manage_users" },
  audit: { draw: audit, tab: "more", needs: "audit" },
};
const tabs = () => [
  ["line", "line", t("Line")],
  ["job", "job", t("Job")],
  ["review", "review", t("Review")],
  ["challenge", "test", t("Test")],
  ["search", "search", t("Search")],
  ["more", "more", t("More")],
];

const feed = { path: "/api/line/events", lost: () => t("No connection to the station") };

start({ screens, tabs, banner, feed });
