import { downloadFile, encodePath } from "../api.js";
import { formatRate } from "../format.js";
import { useAsyncAction, useDebouncedValue, useInterval, usePagedList } from "../hooks.js";
import { navigateTo, useQueryParameter } from "../router.js";
import { Input, RelativeTime, Tabs } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { EmptyState, ErrorNotice, Heading, renderAsyncData, ShowMoreButton, StateBadge } from "../ui/states.js";
import { AddSourceForm } from "./add-source.js";

/** @import {Source} from "../types.js" */

const STATE_FILTERS = { "": "All", "failing,gone": "Failing", resting: "Unused" };

/** @param {Source} source */
export const getSourceTitle = (source) => source.title ?? source.name ?? source.location;

/** @param {{source: Source}} props */
const SourceRow = ({ source }) => html`
  <li>
    <a href=${encodePath`#/sources/${source.name ?? source.id}`}>
      <span class="name">${getSourceTitle(source)}</span>
      <span class="badges">${source.kind !== "feed" && html`<span class="badge">${source.kind}</span>`}<${StateBadge} state=${source.state} /></span>
      <span class="metadata">
        ${source.name && source.title && html`<span>${source.name}</span>`}<span class="truncated">${source.location}</span>
        ${source.itemsPerDay !== null && html`<span>${formatRate(source.itemsPerDay)}</span>`}
        ${source.lastPoll && html`<span>polled <${RelativeTime} value=${source.lastPoll} /></span>`}
      </span>
      ${source.error && html`<span class="error-text">${source.error}</span>`}
    </a>
  </li>
`;

/** A searchable list of all sources, or of the members of the OPML list `list`. @param {{list?: string}} props */
export function SourceRows({ list }) {
  const [search, setSearch] = useQueryParameter("q");
  const [state, setState] = useQueryParameter("state");
  const sources = usePagedList(encodePath`/api/sources?limit=50&q=${useDebouncedValue(search)}` + (state && encodePath`&state=${state}`) + (list ? encodePath`&list=${list}` : ""));
  useInterval(sources.reload, sources.data?.items.some((source) => source.state === "waiting") ? 2 : 15);
  return html`
    <div class="toolbar">
      <${Input} type="search" label="Search sources" placeholder="Search by name, title or host" value=${search} onChange=${setSearch} />
      <${Tabs} label="State" value=${state} options=${STATE_FILTERS} onChange=${setState} />
    </div>
    ${renderAsyncData(sources, ({ items }) =>
      items.length > 0
        ? html`<ul class="card rows">${items.map((source) => html`<${SourceRow} key=${source.id} source=${source} />`)}</ul>`
        : html`<${EmptyState} title=${search || state ? "No source matches the search." : "There are no sources yet."} />`,
    )}
    <${ShowMoreButton} list=${sources} />
  `;
}

export function SourceList() {
  const action = useAsyncAction();
  return html`
    <${Heading} title="Sources"><button onClick=${() => action.run(() => downloadFile("/api/sources.opml", "sources.opml"))}>Export OPML</button><//>
    <${ErrorNotice} error=${action.error} />
    <div class="card"><${AddSourceForm} onAdded=${(/** @type {Source} */ source) => navigateTo(encodePath`/sources/${source.name ?? source.id}`)} /></div>
    <${SourceRows} />
  `;
}
