import { useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { formatInteger } from "../format.js";
import { useGetRequest } from "../hooks.js";
import { navigateTo } from "../router.js";
import { ConfirmDialog } from "../ui/confirm.js";
import { html } from "../ui/html.js";
import { renderAsyncData } from "../ui/states.js";

/** @typedef {{total: number, inScripts: number, items: {kind: string, name: string, target: string | null, script: string | null}[]}} Dependents */

/** @param {{kind: string, name: string, onClose: () => void}} props */
function DropDialog({ kind, name, onClose }) {
  const url = encodePath`/api/${kind}s/${name}`;
  const dependents = useGetRequest(`${url}/dependents?limit=10`);
  const total = dependents.data?.total ?? 0;
  const sendDropRequest = () => requestJson("DELETE", total > 0 ? `${url}?dependents=drop` : url).then(() => navigateTo(`/${kind}s`));
  return html`
    <${ConfirmDialog} title="Drop ${name}?" confirmLabel=${total > 0 ? `Drop all ${formatInteger(total + 1)}` : `Drop ${kind}`} disabled=${dependents.data?.inScripts !== 0} task=${sendDropRequest} onClose=${onClose}>
      ${renderAsyncData(dependents, (/** @type {Dependents} */ { items, inScripts }) => html`
        <p>${kind === "feed" ? "The feed's URLs will stop working." : "The source will no longer be polled."} ${total > 0 ? "These dependents will also be dropped:" : "Nothing depends on it."}</p>
        <ul>
          ${items.map((dependent) => html`<li>the ${dependent.kind} ${dependent.target && "to "}<strong>${dependent.target ?? dependent.name}</strong>${dependent.script && ` in ${dependent.script}`}</li>`)}
          ${total > items.length && html`<li>and ${formatInteger(total - items.length)} more</li>`}
        </ul>
        ${inScripts > 0 && html`<p class="notice error">Dependents that are defined in a script must be removed from that script first.</p>`}
      `)}
    <//>
  `;
}

/** A button that drops a feed or a source, after showing what depends on it. @param {{kind: string, name: string}} props */
export function DropButton({ kind, name }) {
  const [isConfirming, setIsConfirming] = useState(false);
  return html`
    <button onClick=${() => setIsConfirming(true)}>Drop</button>
    ${isConfirming && html`<${DropDialog} kind=${kind} name=${name} onClose=${() => setIsConfirming(false)} />`}
  `;
}
