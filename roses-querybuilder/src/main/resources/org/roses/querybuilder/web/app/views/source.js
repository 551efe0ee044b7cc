import { useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { formatCount, formatInteger, formatRate } from "../format.js";
import { useAsyncAction, useGetRequest, useInterval } from "../hooks.js";
import { RelativeTime } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { ErrorNotice, Heading, renderAsyncData, ScriptOwnerNotice, StateBadge } from "../ui/states.js";
import { DropButton } from "./drop.js";
import { getSourceTitle, SourceRows } from "./sources.js";

/** @import {Source} from "../types.js" */

/** @type {Record<string, string>} */
const STATE_DESCRIPTIONS = { waiting: "The source has not been polled yet.", resting: "No feed uses this source, so it is not polled.", gone: "The source is no longer polled." };

/** @param {{days: {day: string, items: number}[]}} props */
function ActivityChart({ days }) {
  const maxItemCount = Math.max(...days.map((entry) => entry.items));
  const total = days.reduce((sum, entry) => sum + entry.items, 0);
  const formatDay = (/** @type {string} */ day) => new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
  return html`
    <p class="note">${formatCount(total, "item")} in ${days.length} days${total > 0 && `, at most ${formatInteger(maxItemCount)} per day`}.</p>
    <div class="bars" role="img" aria-label="Items per day">
      ${days.map(({ day, items }) => html`<div title="${formatDay(day)}: ${formatCount(items, "item")}"><div style=${{ height: `${(100 * items) / Math.max(1, maxItemCount)}%` }} /></div>`)}
    </div>
    <p class="axis note"><span>${formatDay(days[0].day)}</span><span>Today</span></p>
  `;
}

/** @param {{source: Source}} props */
const SourceHealth = ({ source }) => html`
  <dl>
    <dt>State</dt><dd><${StateBadge} state=${source.state} /> ${STATE_DESCRIPTIONS[source.state]}</dd>
    <dt>Location</dt><dd>${source.location}${source.discovered ? " (feed discovered from this page)" : source.movedTo && `, moved to ${source.movedTo}`}</dd>
    ${source.lists.length > 0 && html`<dt>Listed in</dt><dd>${source.lists.map((list) => html`<a href=${encodePath`#/sources/${list}`}>${list}</a> `)}</dd>`}
    <dt>Last poll</dt><dd><${RelativeTime} value=${source.lastPoll} fallback="never" /></dd>
    <dt>Next poll</dt><dd><${RelativeTime} value=${source.nextPoll} fallback="not scheduled" />${source.pushed && ". A WebSub hub pushes new items between polls."}</dd>
    ${source.itemsPerDay !== null && html`<dt>Last new item</dt><dd><${RelativeTime} value=${source.lastNewItem} fallback="none" /></dd><dt>Items</dt><dd>${formatRate(source.itemsPerDay)}</dd>`}
    ${source.gaps > 0 && html`<dt>Possible gaps</dt><dd>${formatInteger(source.gaps)}</dd>`}
  </dl>
`;

/** @param {{name: string}} props */
export function SourceView({ name }) {
  const url = encodePath`/api/sources/${name}`;
  const sourceRequest = useGetRequest(url);
  const activity = useGetRequest(`${url}/activity`);
  const [refreshMessage, setRefreshMessage] = useState("");
  const action = useAsyncAction();
  const reloadAll = () => [sourceRequest, activity].forEach((request) => request.reload());
  useInterval(reloadAll, 10);
  const refreshSource = async () => {
    setRefreshMessage("");
    const poll = await requestJson("POST", `${url}/refresh`);
    setRefreshMessage(poll.outcome === "postponed" ? "The poll was postponed because the host requested a delay." : poll.outcome === "failed" ? "" : `The poll found ${formatCount(poll.newItems, "new item")}.`);
    reloadAll();
  };
  return renderAsyncData(sourceRequest, (/** @type {Source} */ source) => html`
    <${Heading} title=${getSourceTitle(source)} note=${source.title && source.name}>
      ${source.name && !source.script && html`<${DropButton} kind="source" name=${source.name} />`}
      <button aria-busy=${action.pending} onClick=${() => action.run(refreshSource)}>${action.pending ? "Fetching…" : "Refresh now"}</button>
      ${source.name && html`<a class="button primary" href=${encodePath`#/new?from=${source.name}`}>Create a feed from this source</a>`}
    <//>
    <${ErrorNotice} error=${action.error} />
    ${refreshMessage && html`<p class="notice success" role="status">${refreshMessage}</p>`}
    ${source.error && html`<p class="notice error" role="alert">The last poll failed: ${source.error}.</p>`}
    ${source.warning && html`<p class="notice">The items were stored, but ${source.warning}.</p>`}
    <${ScriptOwnerNotice} script=${source.script} />
    <div class="two-columns">
      <section class="card"><h2>Health</h2><${SourceHealth} source=${source} /></section>
      <section class="card"><h2>Activity</h2>${renderAsyncData(activity, ({ days }) => html`<${ActivityChart} days=${days} />`)}</section>
    </div>
    ${source.kind === "opml" && html`<h2>Feeds in this list</h2><${SourceRows} list=${name} />`}
  `);
}
