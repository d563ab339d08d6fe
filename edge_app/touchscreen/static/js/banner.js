// The permanent banner. It shows the most pressing notice; a tap lists them all.

import { cancel, dialog } from "./dialogs.js";
import { button, h, icon } from "./dom.js";
import { t } from "./i18n.js";
import { following } from "./live.js";
import { carryOut, notices } from "./notices.js";
import { scroller } from "./widgets.js";

function bar(notice, others, onTap, beforeAction) {
  const act = () => {
    beforeAction?.();
    return carryOut(notice.action);
  };
  return h(
    `.banner.tone-${notice.tone}.${notice.flashing ? "flashing" : ""}`,
    button(
      ".item.notice",
      onTap,
      icon(notice.symbol),
      h(".lines.grow", h("b", notice.title), notice.advice && h("span.advice", notice.advice)),
      others > 0 && h("span.disc", `+${others}`),
    ),
    notice.action && button(".act", act, notice.action.label),
  );
}

const listAll = () =>
  dialog(".wide", (close) => [
    h("h1", t("Alarms and notices")),
    scroller(
      h(
        ".stack",
        following(notices, (all) =>
          all.map((notice) => [
            h(
              ".row",
              bar(
                notice,
                0,
                () => {},
                () => notice.action.screen && close(),
              ),
            ),
            notice.detail && h("p.caption", notice.detail),
          ]),
        ),
      ),
    ),
    h(".actions", cancel(close, t("Close"))),
  ]);

export const banner = () =>
  following(
    notices,
    ([first, ...rest]) => first && bar(first, rest.filter((notice) => notice.tone !== "calm").length, listAll),
  );
