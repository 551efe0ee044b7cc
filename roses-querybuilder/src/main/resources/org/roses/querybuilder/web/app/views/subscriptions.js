import { useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { formatCount } from "../format.js";
import { useAsyncAction, useInterval, usePagedList } from "../hooks.js";
import { ConfirmDialog } from "../ui/confirm.js";
import { CopyableText, Input, LabelledControl, RelativeTime, RemoveButton, Select, Tabs } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { ErrorNotice, ShowMoreButton, StateBadge } from "../ui/states.js";

/** @import {Subscription} from "../types.js" */

/** @type {Record<string, {label: string, type: string, example: string, every: string}>} */
const CHANNELS = {
  mail: { label: "Email address", type: "email", example: "me@example.org", every: "1 day" },
  webhook: { label: "Webhook URL", type: "url", example: "https://example.org/hook", every: "" },
  file: { label: "File name (under files/ in the data directory)", type: "text", example: "news.atom", every: "" },
};
const INTERVALS = { "": "Immediately", "15 minutes": "Every 15 minutes", "1 hour": "Hourly", "1 day": "Daily", "1 week": "Weekly" };

/** @param {{subscription: Subscription, onChanged: () => void}} props */
function SubscriptionRow({ subscription, onChanged }) {
  const [isConfirming, setIsConfirming] = useState(false);
  const action = useAsyncAction();
  const url = encodePath`/api/subscriptions/${subscription.name}`;
  return html`
    <li>
      <div class="line">
        <span class="badge">${subscription.channel}</span><strong>${subscription.target}</strong><${StateBadge} state=${subscription.state} />
        ${!subscription.script && html`<${RemoveButton} label="Unsubscribe ${subscription.target}" onClick=${() => setIsConfirming(true)} />`}
      </div>
      <p class="metadata">
        <span>${subscription.lastDelivery ? html`Delivered <${RelativeTime} value=${subscription.lastDelivery} />` : "Nothing delivered yet"}</span>
        ${subscription.waiting > 0 && html`<span>${formatCount(subscription.waiting, "item")} pending${subscription.nextAttempt && ", next attempt"} <${RelativeTime} value=${subscription.nextAttempt} /></span>`}
        ${subscription.script && html`<span>In ${subscription.script}</span>`}
      </p>
      ${subscription.error &&
      html`<p class="notice error">Delivery failed: ${subscription.error}. <button class="link" onClick=${() => action.run(() => requestJson("POST", `${url}/retry`).then(onChanged))}>Retry now</button></p>`}
      ${subscription.deadLetters > 0 &&
      html`<p class="notice error">The target rejected ${formatCount(subscription.deadLetters, "item")}. <button class="link" onClick=${() => action.run(() => requestJson("POST", `${url}/dead-letters/replay`).then(onChanged))}>Send again</button> <button class="link" onClick=${() => action.run(() => requestJson("DELETE", `${url}/dead-letters`).then(onChanged))}>Discard</button></p>`}
      ${subscription.secret && html`<details><summary>Signing secret</summary><${CopyableText} label="Secret" text=${subscription.secret} /></details>`}
      ${isConfirming &&
      html`<${ConfirmDialog} title="Unsubscribe ${subscription.target}?" confirmLabel="Unsubscribe" task=${() => requestJson("DELETE", url).then(onChanged)} onClose=${() => setIsConfirming(false)}>
        <p>No more items will be delivered${subscription.waiting > 0 && `, and ${formatCount(subscription.waiting, "pending item")} will be discarded`}.</p>
      <//>`}
    </li>
  `;
}

/** @param {{feed: string}} props */
export function SubscriptionPanel({ feed }) {
  const list = usePagedList(encodePath`/api/subscriptions?limit=20&feed=${feed}`);
  const [draft, setDraft] = useState({ channel: "mail", target: "", every: CHANNELS.mail.every });
  const action = useAsyncAction();
  useInterval(list.reload, list.data?.items.length ? 3 : 0);
  const { label, type, example } = CHANNELS[draft.channel];
  const selectChannel = (/** @type {string} */ channel) => {
    setDraft({ channel, target: "", every: CHANNELS[channel].every });
    action.clear();
  };
  const handleSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    action.run(async () => {
      await requestJson("POST", "/api/subscriptions", JSON.stringify({ feed, ...draft }));
      setDraft({ ...draft, target: "" });
      list.reload();
    });
  };
  return html`
    <section class="card" tabindex="-1">
      <h2>Subscriptions</h2>
      <ul class="subscriptions">${list.data?.items.map((subscription) => html`<${SubscriptionRow} key=${subscription.name} subscription=${subscription} onChanged=${list.reload} />`)}</ul>
      <${ShowMoreButton} list=${list} />
      <form class="stack" onSubmit=${handleSubmit}>
        <${Tabs} label="Channel" value=${draft.channel} options=${{ mail: "Mail", webhook: "Webhook", file: "File" }} onChange=${selectChannel} />
        <${LabelledControl} label=${label}>
          <${Input} label=${label} type=${type} placeholder=${example} required value=${draft.target} onChange=${(/** @type {string} */ target) => setDraft({ ...draft, target })} />
        <//>
        <div class="line">
          <${Select} label="Delivery interval" value=${draft.every} options=${INTERVALS} onChange=${(/** @type {string} */ every) => setDraft({ ...draft, every })} />
          <button aria-busy=${action.pending}>Subscribe</button>
        </div>
        <${ErrorNotice} error=${action.error} />
      </form>
    </section>
  `;
}
