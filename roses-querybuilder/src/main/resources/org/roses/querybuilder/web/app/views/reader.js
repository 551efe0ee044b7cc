// A feed's items, read from the same JSON Feed and event stream endpoints that any client uses.

import { useEffect, useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { useAsyncData } from "../hooks.js";
import { Article } from "../ui/article.js";
import { ExternalLink } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { EmptyState, renderAsyncData, ShowMoreButton } from "../ui/states.js";

/** @import {Feed} from "../types.js" */

/**
 * @typedef {{id: string, title?: string, url?: string, date_published?: string, date_modified: string,
 *   tags?: string[], attachments?: {url: string, mime_type: string}[],
 *   _roses: {text: string, source: {title?: string}, annotations?: {title?: string, url?: string}[]}}} JsonFeedItem
 */

const PAGE_SIZE = 25;
const MAX_LIVE_ITEMS = 200;

/** @param {{entry: JsonFeedItem, isNew: boolean}} props */
const FeedItem = ({ entry, isNew }) => html`
  <${Article} title=${entry.title} link=${entry.url} source=${entry._roses.source.title} date=${entry.date_published ?? entry.date_modified}
    tags=${entry.tags?.slice(0, 5).join(", ")} text=${entry._roses.text} isNew=${isNew}
    related=${(entry._roses.annotations ?? []).map(({ title, url }) => ({ title, link: url }))}>
    ${entry.attachments?.slice(0, 3).map((attachment) => html`<p class="note"><${ExternalLink} href=${attachment.url}>Attachment (${attachment.mime_type})<//></p>`)}
  <//>
`;

/** @param {{feed: Feed}} props */
export function FeedReader({ feed }) {
  const [pageCount, setPageCount] = useState(1);
  const [liveItems, setLiveItems] = useState(/** @type {JsonFeedItem[]} */ ([]));
  const [isConnected, setIsConnected] = useState(false);
  const storedItems = useAsyncData(async () => {
    /** @type {{items: JsonFeedItem[], next: string | null}} */
    const merged = { items: [], next: `?limit=${PAGE_SIZE}` };
    for (let pageIndex = 0; pageIndex < pageCount && merged.next !== null; pageIndex++) {
      const page = await requestJson("GET", encodePath`/feeds/${feed.name}.json` + merged.next);
      merged.items.push(...page.items);
      merged.next = page.next_url ? new URL(page.next_url).search : null;
    }
    return merged;
  }, pageCount);

  useEffect(() => {
    const events = new EventSource(encodePath`./feeds/${feed.name}/events` + new URL(feed.urls.json).search);
    events.onmessage = (event) => setLiveItems((previous) => [JSON.parse(event.data), ...previous.slice(0, MAX_LIVE_ITEMS)]);
    events.onerror = () => setIsConnected(false);
    // Reload, to include the items that arrived before the stream opened.
    events.onopen = () => {
      setIsConnected(true);
      storedItems.reload();
    };
    return () => events.close();
  }, []);

  const liveIds = new Set(liveItems.map((entry) => entry.id));
  return html`
    <section class="card">
      <h2>Items ${isConnected && html`<span class="state live">live</span>`}</h2>
      ${renderAsyncData(storedItems, ({ items }) => {
        const merged = [...liveItems, ...items.filter((entry) => !liveIds.has(entry.id))];
        return merged.length > 0
          ? merged.map((entry) => html`<${FeedItem} key=${entry.id} entry=${entry} isNew=${liveIds.has(entry.id)} />`)
          : html`<${EmptyState} title=${feed.state === "live" ? "No items have matched yet." : "The feed is being backfilled."}>New items appear here as they arrive.<//>`;
      })}
      <${ShowMoreButton} list=${{ data: storedItems.data, loadMore: () => setPageCount(pageCount + 1) }} />
    </section>
  `;
}
