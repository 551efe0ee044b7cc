import { useEffect, useRef } from "preact/hooks";
import { useAsyncAction } from "../hooks.js";
import { html } from "./html.js";
import { ErrorNotice } from "./states.js";

/** @import {Children} from "./html.js" */

/**
 * Asks for confirmation before an irreversible action.
 * @param {{title: string, confirmLabel: string, disabled?: boolean, task: () => Promise<unknown>, onClose: () => void, children: Children}} props
 */
export function ConfirmDialog({ title, confirmLabel, disabled, task, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const action = useAsyncAction();
  const closeDialog = () => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
      <h2>${title}</h2>
      ${children}
      <${ErrorNotice} error=${action.error} />
      <div class="actions">
        <button onClick=${closeDialog}>Cancel</button>
        <button class="danger" disabled=${disabled || action.pending} onClick=${() => action.run(() => task().then(closeDialog))}>${confirmLabel}</button>
      </div>
    </dialog>
  `;
}
