import { useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { useGetRequest, useInterval } from "../hooks.js";
import { ConfirmDialog } from "../ui/confirm.js";
import { CopyableText } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { Heading, renderAsyncData, ScriptOwnerNotice } from "../ui/states.js";
import { DropButton } from "./drop.js";
import { FeedReader } from "./reader.js";
import { SubscriptionPanel } from "./subscriptions.js";

/** @import {Feed} from "../types.js" */

/** @param {{feed: Feed, onKeyReplaced: () => void}} props */
function FeedUrls({ feed, onKeyReplaced }) {
  const [isConfirming, setIsConfirming] = useState(false);
  const replaceKey = () => requestJson("POST", encodePath`/api/feeds/${feed.name}/key`).then(onKeyReplaced);
  return html`
    <section class="card">
      <h2>URLs</h2>
      <${CopyableText} label="Atom" text=${feed.urls.atom} />
      <${CopyableText} label="RSS" text=${feed.urls.rss} />
      <${CopyableText} label="JSON" text=${feed.urls.json} />
      <p class="note">
        ${feed.public
          ? "Anyone who can reach this server can read this feed."
          : html`Anyone who has one of these URLs can read this feed. <button class="link" onClick=${() => setIsConfirming(true)}>Replace the key</button>`}
      </p>
      ${isConfirming &&
      html`<${ConfirmDialog} title="Replace the key?" confirmLabel="Replace key" task=${replaceKey} onClose=${() => setIsConfirming(false)}>
        <p>The old URLs will stop working immediately, and each feed reader will need a new URL.</p>
      <//>`}
    </section>
  `;
}

/** @param {{name: string, isNew: boolean}} props */
export function FeedView({ name, isNew }) {
  const feedRequest = useGetRequest(encodePath`/api/feeds/${name}`);
  useInterval(feedRequest.reload, ["filling", "lagging"].includes(feedRequest.data?.state) ? 1 : 0);
  return renderAsyncData(feedRequest, (/** @type {Feed} */ feed) => html`
    <${Heading} title=${feed.title} note=${feed.title !== feed.name && feed.name}>
      <a class="button" href=${encodePath`#/plan?feed=${feed.name}`}>Plan</a>
      <a class="button" href=${encodePath`#/new?copy=${feed.name}`}>Duplicate</a>
      ${!feed.script && html`<${DropButton} kind="feed" name=${feed.name} /><a class="button primary" href=${encodePath`#/feeds/${feed.name}/edit`}>Edit</a>`}
    <//>
    ${isNew && html`<p class="notice success" role="status">The feed is published. Copy a URL into your feed reader, or add a subscription.</p>`}
    ${feed.error && html`<p class="notice error" role="status">The feed is suspended: ${feed.error}.</p>`}
    ${feed.warning && html`<p class="notice" role="status">${feed.warning}</p>`}
    <${ScriptOwnerNotice} script=${feed.script} />
    <div class="with-aside">
      <aside>
        <${FeedUrls} feed=${feed} onKeyReplaced=${feedRequest.reload} />
        <${SubscriptionPanel} feed=${feed.name} />
        <section class="card"><h2>Statement</h2><pre>${feed.statement}</pre></section>
      </aside>
      ${!feed.error && html`<${FeedReader} key=${feed.urls.json + feed.state} feed=${feed} />`}
    </div>
  `);
}
