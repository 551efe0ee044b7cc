import { useState } from "preact/hooks";
import { formatInteger, formatRate } from "../format.js";
import { Article } from "../ui/article.js";
import { Tabs } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { EmptyState, renderAsyncData } from "../ui/states.js";

/** @import {AsyncData} from "../hooks.js" */
/** @import {ItemTrace, Preview, Step} from "../types.js" */

const MAX_INPUTS = 4;

/** The parts at odd indexes are matched words. @param {string[]} parts */
const highlightMatches = (parts) => parts.join("") && parts.map((part, index) => (index % 2 === 1 ? html`<mark>${part}</mark>` : part));

/** @param {{steps: Step[]}} props */
function StepCounts({ steps }) {
  const inputs = steps.filter((step) => step.kind === "input");
  const visibleSteps = steps.filter((step) => step.kind !== "input" || inputs.indexOf(step) < MAX_INPUTS);
  const maxItemCount = Math.max(1, ...steps.map((step) => step.kept + step.dropped));
  // The scale is the square root, so a bar for 100 items is still visible next to one for 10,000.
  const getBarStyle = (/** @type {number} */ itemCount) => ({ width: `${100 * Math.sqrt(itemCount / maxItemCount)}%` });
  return html`
    <ol class="step-counts" aria-label="Items at each step">
      ${visibleSteps.map((step) => html`
        <li>
          <span class="badge">${step.kind}</span>
          <code class="truncated" title=${step.text}>${step.kind !== "union" && step.text}</code>
          <span class="meter" aria-hidden="true"><span style=${getBarStyle(step.kept + step.dropped)} /><span style=${getBarStyle(step.kept)} /></span>
          <span class="counts">${formatInteger(step.kept)}${step.dropped > 0 && html`<span class="note"> of ${formatInteger(step.kept + step.dropped)}</span>`}</span>
        </li>
        ${step === inputs[MAX_INPUTS - 1] && inputs.length > MAX_INPUTS && html`<li class="note"><span />and ${formatInteger(inputs.length - MAX_INPUTS)} more inputs</li>`}
      `)}
    </ol>
  `;
}

/** @param {{trace: ItemTrace}} props */
const PreviewItem = ({ trace }) => html`
  <${Article} title=${highlightMatches(trace.marked.title)} link=${trace.link} source=${trace.source} date=${trace.published}
    tags=${highlightMatches(trace.marked.categories)} text=${highlightMatches(trace.marked.text)} related=${trace.annotations}>
    ${!trace.kept && html`<p class="reason">${trace.reason}</p>`}
  <//>
`;

/** @param {{preview: Preview}} props */
function PreviewResults({ preview }) {
  const [selectedTab, setSelectedTab] = useState("results");
  const keptCount = preview.steps[preview.steps.length - 1].kept;
  const traces = selectedTab === "results" ? preview.results : preview.dropped;
  return html`
    <${StepCounts} steps=${preview.steps} />
    ${preview.warnings.map((warning) => html`<p key=${warning} class="notice">${warning}</p>`)}
    ${preview.partial && html`<p class="notice">This preview covers only the newest items. The published feed will evaluate all stored items.</p>`}
    ${preview.unread.length > 0 && html`<p class="notice">Not polled yet: ${preview.unread.slice(0, 5).join(", ")}.</p>`}
    <div class="toolbar">
      <${Tabs} label="Items to show" value=${selectedTab} options=${{ results: `Kept (${formatInteger(keptCount)})`, dropped: "Dropped" }} onChange=${setSelectedTab} />
      ${keptCount > 0 && html`<span class="note">Estimate: ${formatRate(preview.itemsPerDay)}</span>`}
    </div>
    ${traces.map((trace) => html`<${PreviewItem} key=${trace.id} trace=${trace} />`)}
    ${traces.length === 0 &&
    (selectedTab === "results" ? html`<${EmptyState} title="No stored item matches.">New items that match will still be added to the feed.<//>` : html`<${EmptyState} title="No items are dropped." />`)}
  `;
}

/** @param {{asyncData: AsyncData<Preview | null>, hasInput: boolean, stale: boolean}} props */
export const PreviewPane = ({ asyncData, hasInput, stale }) => html`
  <section class="card preview ${stale ? "stale" : ""}" aria-label="Preview" aria-busy=${asyncData.pending}>
    <h2>Preview</h2>
    ${!hasInput
      ? html`<${EmptyState} title="Select a source to start.">Its items appear here and update as you edit the feed.<//>`
      : stale && !asyncData.data
        ? html`<${EmptyState} title="Fix the errors in the statement to see a preview." />`
        : renderAsyncData(asyncData, (preview) => html`<${PreviewResults} preview=${preview} />`)}
  </section>
`;
