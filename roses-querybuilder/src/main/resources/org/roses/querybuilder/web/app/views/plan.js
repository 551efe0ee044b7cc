import { encodePath, loadLibrary, requestJson } from "../api.js";
import { formatApproximate, formatCount, formatInteger, formatRate } from "../format.js";
import { useAsyncData, useDebouncedValue, useGetRequest } from "../hooks.js";
import { useQueryParameter } from "../router.js";
import { Input } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { EmptyState, Heading, renderAsyncData } from "../ui/states.js";
import { PlanDiagram } from "./plan-diagram.js";

/** @import {Plan, Probe, Search} from "../types.js" */

const MAX_BRANCHES = 8;

/** @param {{summary: Plan["summary"]}} props */
function PlanSummary({ summary }) {
  const savedFraction = summary.unsharedCost > 0 ? Math.max(0, 1 - summary.estimatedCost / summary.unsharedCost) : 0;
  const statistics = [
    [formatInteger(summary.feeds), `on ${formatCount(summary.sources, "source")}`, "Queries"],
    [formatRate(summary.itemsPerDay), "estimated", "Items"],
    [formatApproximate(summary.estimatedCost), `${formatApproximate(summary.unsharedCost)} without sharing`, "Checks per item"],
    [`${savedFraction > 0.99 ? Math.floor(savedFraction * 10_000) / 100 : formatInteger(100 * savedFraction)}%`, "of the filter cost", "Saved by sharing"],
  ];
  return html`<div class="plan-summary">${statistics.map(([value, note, label]) => html`<div class="card"><span>${label}</span><strong>${value}</strong><span class="note">${note}</span></div>`)}</div>`;
}

/** @param {{title: string, note?: string, columns: string[], rows: string[][], omittedRowCount: number}} props */
const Table = ({ title, note, columns, rows, omittedRowCount }) => html`
  <section class="card">
    <h2>${title}</h2>
    ${note && html`<p class="note">${note}</p>`}
    <div class="scrollable" tabindex="0" role="region" aria-label=${title}>
      <table>
        <thead><tr>${columns.map((column) => html`<th>${column}</th>`)}</tr></thead>
        <tbody>${rows.map(([firstCell, ...otherCells]) => html`<tr><td><code>${firstCell}</code></td>${otherCells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
      </table>
    </div>
    ${omittedRowCount > 0 && html`<p class="note">And ${formatInteger(omittedRowCount)} more.</p>`}
  </section>
`;

/** @param {{probes: Probe[], moreProbes: number}} props */
const OperatorTable = ({ probes, moreProbes }) =>
  probes.length > 0 &&
  html`<${Table} title="Joins and duplicates" columns=${["Step", "Method", "Feeds", "Items", "Match rate"]} omittedRowCount=${moreProbes}
    rows=${probes.map((probe) => [probe.text, probe.method, probe.feeds.join(", ") + (probe.moreFeeds > 0 ? ` and ${formatInteger(probe.moreFeeds)} more` : ""),
      formatRate(probe.itemsPerDay), `${formatApproximate(100 * probe.chance)}%`])} />`;

/** @param {{search: Search}} props */
const SearchRequestTable = ({ search }) => html`
  <${Table} title="Requests to ${search.source}" note="Each poll costs ${formatInteger(search.estimatedCost)}. With separate requests for each feed, it would cost ${formatInteger(search.unsharedCost)}."
    columns=${["Condition", "Items", "Cost"]} omittedRowCount=${search.moreRequests}
    rows=${[...search.requests.map((request) => [request.condition, formatApproximate(request.estimatedItems), formatInteger(request.cost)]),
      ...search.lookups.map((lookup) => [lookup.condition, "looked up for each item", ""])]} />
`;

export function PlanView() {
  const [inputText, setInputText] = useQueryParameter("feed");
  const feed = useDebouncedValue(inputText);
  const planRequest = useAsyncData(() => loadLibrary("d3").then(() => requestJson("GET", `/api/plan?limit=${MAX_BRANCHES}`)), "");
  const matchingFeeds = useGetRequest(encodePath`/api/feeds?limit=20&q=${feed}`);
  const feedPlanRequest = useAsyncData(async () => (feed ? requestJson("GET", encodePath`/api/plan?limit=${MAX_BRANCHES}&feed=${feed}`) : null), feed);
  /** @type {Plan | null} */
  const feedPlan = feedPlanRequest.error ? null : feedPlanRequest.data;
  return html`
    <${Heading} title="Plan" note="The shared query plan. Each condition is evaluated once for all the feeds that depend on it." />
    ${renderAsyncData(planRequest, (/** @type {Plan} */ fullPlan) =>
      fullPlan.summary.feeds === 0
        ? html`<${EmptyState} title="There are no feeds yet."><a href="#/new">Create a feed</a><//>`
        : html`
            <${PlanSummary} summary=${fullPlan.summary} />
            <${PlanDiagram} trees=${fullPlan.trees} moreTrees=${fullPlan.moreTrees} highlightedTrees=${feedPlan?.trees}>
              <${Input} type="search" label="Highlight a feed" placeholder="Highlight a feed" list="feed-names" value=${inputText} onChange=${setInputText} />
              <datalist id="feed-names">${matchingFeeds.data?.items.map((/** @type {{name: string}} */ matchingFeed) => html`<option value=${matchingFeed.name} />`)}</datalist>
              <span class="note" role="status">${feedPlanRequest.error?.status === 404 && matchingFeeds.data?.items.length === 0 && feedPlanRequest.error.message}</span>
            <//>
            <${OperatorTable} ...${(feedPlan ?? fullPlan).operators} />
            ${fullPlan.searches.map((search) => html`<${SearchRequestTable} search=${search} />`)}
          `,
    )}
  `;
}
