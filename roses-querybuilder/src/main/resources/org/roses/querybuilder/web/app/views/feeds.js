import { useState } from "preact/hooks";
import { downloadFile, encodePath, requestJson } from "../api.js";
import { formatCount } from "../format.js";
import { useAsyncAction, useDebouncedValue, useGetRequest, usePagedList } from "../hooks.js";
import { useQueryParameter } from "../router.js";
import { Input, UploadButton } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { EmptyState, ErrorNotice, Heading, renderAsyncData, ShowMoreButton, StateBadge } from "../ui/states.js";
import { WelcomeView } from "./welcome.js";

/** @import {Feed} from "../types.js" */

/** @param {{feed: Feed, failing: boolean}} props */
const FeedRow = ({ feed, failing }) => html`
  <li>
    <a href=${encodePath`#/feeds/${feed.name}`}>
      <span class="name">${feed.title}</span>
      <span class="badges">
        ${feed.public && html`<span class="badge">public</span>`}${feed.script && html`<span class="badge">script</span>`}
        ${feed.state !== "live" && html`<${StateBadge} state=${feed.state} />`}${failing && html`<span class="state failing">delivery failing</span>`}
      </span>
      <code>${feed.statement.slice(0, 300)}</code>
    </a>
  </li>
`;

export function FeedList() {
  const [search, setSearch] = useQueryParameter("q");
  const feeds = usePagedList(encodePath`/api/feeds?limit=50&q=${useDebouncedValue(search)}`);
  const sources = useGetRequest("/api/sources?limit=1");
  const failingSubscriptions = useGetRequest("/api/subscriptions?state=failing,disabled");
  const [uploadSummary, setUploadSummary] = useState("");
  const action = useAsyncAction();
  const uploadScript = (/** @type {File} */ file) =>
    action.run(async () => {
      setUploadSummary("");
      const declared = await requestJson("POST", "/api/statements", file);
      setUploadSummary(`${file.name} declared ${formatCount(declared.sources.length, "source")}, ${formatCount(declared.feeds.length, "feed")} and ${formatCount(declared.subscriptions.length, "subscription")}.`);
      feeds.reload();
      sources.reload();
    });
  const uploadButton = html`<${UploadButton} label=${action.pending ? "Uploading…" : "Upload a script"} accept=".roses,.txt" onFile=${uploadScript} />`;
  const errorNotice = html`<${ErrorNotice} error=${action.error} showLineNumbers />`;

  if (sources.data?.items.length === 0) {
    return html`<${WelcomeView}>${uploadButton}<//>${errorNotice}`;
  }
  const failingFeedNames = new Set(failingSubscriptions.data?.items.map((/** @type {{feed: string}} */ subscription) => subscription.feed.toLowerCase()));
  return renderAsyncData(sources, () => html`
    <${Heading} title="Feeds">
      ${uploadButton}
      <button onClick=${() => action.run(() => downloadFile("/api/script", "everything.roses"))}>Download all</button>
      <a class="button primary" href="#/new">New feed</a>
    <//>
    ${errorNotice}${uploadSummary && html`<p class="notice success" role="status">${uploadSummary}</p>`}
    <div class="toolbar"><${Input} type="search" label="Search feeds" placeholder="Search by name or title" value=${search} onChange=${setSearch} /></div>
    ${renderAsyncData(feeds, ({ items }) =>
      items.length > 0
        ? html`<ul class="card rows">${items.map((feed) => html`<${FeedRow} key=${feed.name} feed=${feed} failing=${failingFeedNames.has(feed.name.toLowerCase())} />`)}</ul>`
        : search
          ? html`<${EmptyState} title="No feed matches the search." />`
          : html`<${EmptyState} title="There are no feeds yet."><a href="#/new">Create a feed from your sources</a><//>`,
    )}
    <${ShowMoreButton} list=${feeds} />
  `);
}
