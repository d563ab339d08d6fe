// The guided challenge test.

import { get, post } from "../api.js";
import { reasonTitle, verdictBadge } from "../carton.js";
import { confirm, tell } from "../dialogs.js";
import { button, enabledIf, h, icon, region } from "../dom.js";
import { minute } from "../format.js";
import { t } from "../i18n.js";
import { following, live } from "../live.js";
import { pictures } from "../picture.js";
import { allowed, sign } from "../session.js";
import { badge, disc, empty, screen, scroller, toggle, twoLines } from "../widgets.js";
import { recipesOf, testCartons, testResultName } from "../words.js";

export default () =>
  following(
    ({ testing, status, test_failed }) => ({ testing, isOn: status.test_mode, jobId: status.job_id, test_failed }),
    ({ testing }) => (testing ? underWay(testing) : planning()),
  );

/** The bad cartons that this job's recipe can tell from good ones. */
function possibleKinds(recipes) {
  const { any_layout, expected = {}, ...job } = live.status.job ?? {};
  const names = recipesOf(job);
  const own = recipes.filter((recipe) => !any_layout && (!names.length || names.includes(recipe.name)));
  const impossible = {
    good: true,
    wrong_label: Boolean(any_layout),
    wrong_value: Object.keys(expected).length === 0,
    dead_barcode: !own.some((recipe) => Object.keys(recipe.barcodes).length),
    mismatch: !own.some((recipe) => Object.values(recipe.fields).some((field) => field.link)),
    duplicate: !own.some((recipe) => recipe.serials.length) || live.counts.passed === 0,
  };
  return Object.keys(testCartons()).filter((kind) => !impossible[kind]);
}

function planning() {
  let [kinds, chosen, history, failure] = [[], new Set(), [], null];
  const flip = (kind) => () => {
    if (!chosen.delete(kind)) chosen.add(kind);
    view.redraw();
  };
  async function start() {
    if (!(await allowed("operate"))) return;
    const pause = (isPaused) => live.status.simulated && post("/challenge/pause", { is_paused: isPaused });
    await pause(true);
    try {
      await signAndStart();
    } finally {
      await pause(false);
    }
  }
  async function signAndStart() {
    const warning = () => [
      h("p", t("From now on every carton is a test carton.")),
      live.status.simulated && h("p.dim", t("The demo has stopped it for you.")),
    ];
    if (!(await sign("operate", t("Has production stopped?"), warning))) return;
    // Bad, good, bad shows that the rejector takes the right carton and not its neighbour.
    const [first, ...rest] = kinds.filter((kind) => chosen.has(kind));
    await post("/challenge/start", { plan: [first, "good", ...(rest.length ? rest : [first])] });
  }
  const view = region(".screen", () =>
    screen(
      t("Challenge test"),
      h("span.dim", t("Choose the bad cartons to send")),
      h(
        ".split.kinds.grow",
        scroller(
          h(
            ".choices",
            kinds.map((kind) => toggle(chosen.has(kind), flip(kind), h("b", testCartons()[kind][0]))),
          ),
        ),
        h(
          ".panel.stack",
          failure?.() ?? [
            h("h3", t("Earlier tests")),
            history.length ? h(".plan", history.map(pastTest)) : empty("test", t("None yet")),
          ],
        ),
      ),
      h(
        ".actions",
        h("p.dim.grow", t("Each must fail for its own reason and reach the bin. A good carton goes in between.")),
        button(".primary", start, enabledIf(chosen.size), t("Start test")),
      ),
    ),
  );
  Promise.all([get("/choices"), get("/challenges", { limit: 5 })]).then(async ([{ recipes }, tests]) => {
    [kinds, history] = [possibleKinds(recipes), tests];
    failure = tests[0]?.result === "failed" ? await whyItFailed(tests[0]) : null;
    chosen = new Set(kinds);
    view.redraw();
  });
  return view;
}

/** The station fails a test by itself, so nobody may have seen the carton that did it. */
async function whyItFailed({ plan, checks }) {
  const index = checks.findIndex(({ result }) => result !== "ok");
  const { inspection_id, result } = checks[index];
  const carton = await get(`/cartons/${inspection_id}`);
  return () => [h("h3", `${t("Test failed")} · ${testCartons()[plan[index]][0]}`), judgement(carton, result)];
}

function pastTest({ result, time, who }) {
  const [tone, symbol] = { passed: ["pass", "pass"], failed: ["reject", "reject"] }[result] ?? ["calm", "pause"];
  return h(
    ".step",
    h("span.caption.grow", `${minute(time).slice(5)} · ${who}`),
    badge(tone, symbol, testResultName(result)),
  );
}

function underWay({ challenge: { plan, checks, awaits_plc }, carton, judged }) {
  const kind = plan[checks.length];
  const [name, preparation] = testCartons()[kind];
  const step = (each, index) =>
    h(
      ".step",
      { "aria-current": index === checks.length ? "step" : null },
      disc(index < checks.length ? icon("check") : index + 1),
      twoLines(testCartons()[each][0]),
    );
  const feed = async () =>
    (await allowed("operate")) && post("/challenge/feed", { defect: kind === "good" ? null : kind });
  const isOnItsWay = carton && awaits_plc && kind !== "good" && !carton.outcome;
  const answer = (inBin, label) => button(".primary", () => check(carton, inBin), enabledIf(!isOnItsWay), label);
  return screen(
    t("Challenge test"),
    h("span.dim", t("Carton {number} of {count}", { number: checks.length + 1, count: plan.length })),
    h(
      ".split.aside-first.grow",
      h(".panel.stack.plan", scroller(plan.map(step))),
      h(".panel.stack", carton ? judgement(carton, judged) : empty("line", t("Send: {name}", { name }), preparation)),
    ),
    h(
      ".actions",
      button("", abandon, t("Abandon")),
      h(".grow.number", carton && h("b", isOnItsWay ? t("Waiting for the PLC") : t("Where is the carton now?"))),
      carton && [answer(false, t("On the line")), answer(true, t("In the reject bin"))],
      !carton && live.status.simulated && button(".primary", feed, t("Feed it (demo)")),
    ),
  );
}

function judgement(carton, judged) {
  return [
    h(
      ".row",
      verdictBadge(carton),
      h("b.grow", carton.reasons.slice(0, 1).map(reasonTitle)),
      carton.reasons.length > 1 && disc(`+${carton.reasons.length - 1}`),
    ),
    pictures(carton),
    h(
      `.row.${judged === "ok" ? "" : "bad"}`,
      icon(judged === "ok" ? "pass" : "reject"),
      h("b", testResultName(judged)),
    ),
  ];
}

async function check(carton, inBin) {
  if (!(await allowed("operate"))) return;
  await post("/challenge/check", { record_id: carton.id, in_reject_bin: inBin });
  const [{ result, checks }] = await get("/challenges", { limit: 1 });
  if (result === "passed") tell(t("Test passed"), h("p", t("Take the test cartons off the line and out of the bin.")));
  if (result === "failed") {
    tell(
      t("Test failed"),
      h("p.bad", testResultName(checks.at(-1).result)),
      h("p", t("Hold all cartons since the last good test")),
    );
  }
}

async function abandon() {
  if (!(await allowed("operate"))) return;
  if (await confirm(t("Abandon the test?"), t("It stays in the records."), t("Abandon"), ".danger"))
    await post("/challenge/abandon");
}
