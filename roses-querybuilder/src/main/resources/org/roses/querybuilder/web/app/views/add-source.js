import { useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { useAsyncAction } from "../hooks.js";
import { Input, UploadButton } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { ErrorNotice } from "../ui/states.js";

/** @import {Source} from "../types.js" */

/** Registers a source and polls it. @param {string} url @returns {Promise<Source>} */
export const addSource = (url) => requestJson("POST", "/api/sources", JSON.stringify({ address: url }));

/** @param {{onAdded: (source: Source) => void}} props */
export function AddSourceForm({ onAdded }) {
  const [url, setUrl] = useState("");
  const action = useAsyncAction();
  const handleSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    action.run(() => addSource(url).then(onAdded));
  };
  const importOpml = (/** @type {File} */ file) => action.run(() => requestJson("POST", encodePath`/api/lists?name=${file.name}`, file).then(onAdded));
  return html`
    <form class="add-source" onSubmit=${handleSubmit}>
      <${Input} label="Site or feed URL" placeholder="Site or feed URL" inputmode="url" required value=${url} onChange=${setUrl} />
      <button class="primary" aria-busy=${action.pending}>${action.pending ? "Fetching…" : "Add source"}</button>
      <${UploadButton} label="Import OPML" accept=".opml,.xml" onFile=${importOpml} />
    </form>
    <${ErrorNotice} error=${action.error} />
  `;
}
