// Basic inputs and buttons. Each has a visible label or an ARIA label.

import { useRef, useState } from "preact/hooks";
import { formatRelativeTime } from "../format.js";
import { html } from "./html.js";

/** @import {Children} from "./html.js" */

/** @param {Event} event */
export const getInputValue = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;

/** @param {{label: string, value: string, onChange: (value: string) => void}} props further props become attributes of the input */
export const Input = ({ label, onChange, ...attributes }) =>
  html`<input aria-label=${label} autocomplete="off" spellcheck=${false} onInput=${(/** @type {Event} */ event) => onChange(getInputValue(event))} ...${attributes} />`;

/** @param {{label: string, value: string, options: Record<string, string>, onChange: (value: string) => void}} props */
export const Select = ({ label, value, options, onChange }) => html`
  <select aria-label=${label} value=${value} onChange=${(/** @type {Event} */ event) => onChange(getInputValue(event))}>
    ${Object.entries(value in options ? options : { ...options, [value]: value }).map(([key, text]) => html`<option key=${key} value=${key}>${text}</option>`)}
  </select>
`;

/** @param {{label: string, checked: boolean, onChange: (checked: boolean) => void}} props */
export const Checkbox = ({ label, checked, onChange }) =>
  html`<label class="checkbox"><input type="checkbox" checked=${checked} onChange=${() => onChange(!checked)} />${label}</label>`;

/** @param {{label: string, children: Children}} props */
export const LabelledControl = ({ label, children }) => html`<label class="labelled"><span>${label}</span>${children}</label>`;

/** A single choice among a few options that are all visible. @param {{label: string, value: string, options: Record<string, string>, onChange: (value: string) => void}} props */
export const Tabs = ({ label, value, options, onChange }) => html`
  <div class="tabs" role="group" aria-label=${label}>
    ${Object.entries(options).map(([key, text]) => html`<button type="button" aria-pressed=${key === value} onClick=${() => onChange(key)}>${text}</button>`)}
  </div>
`;

/**
 * Creates the click handler of a button that its own `action` removes. The focus moves to the last match of `controlSelector`.
 * @param {string} containerSelector selects the common ancestor of the button and the control @param {string} controlSelector @param {() => void} action
 */
export const withFocusTransfer = (containerSelector, controlSelector, action) => (/** @type {Event} */ event) => {
  const container = /** @type {HTMLElement} */ (event.currentTarget).closest(containerSelector);
  action();
  requestAnimationFrame(() => /** @type {HTMLElement | undefined} */ ([...(container?.querySelectorAll(controlSelector) ?? [])].at(-1))?.focus());
};

/** Moves the focus to the enclosing section before the row is removed. @param {{label: string, onClick: () => void}} props */
export function RemoveButton({ label, onClick }) {
  const handleClick = (/** @type {Event} */ event) => {
    /** @type {HTMLElement | null} */ (/** @type {HTMLElement} */ (event.currentTarget).closest("section"))?.focus({ preventScroll: true });
    onClick();
  };
  return html`<button type="button" class="icon" aria-label=${label} title=${label} onClick=${handleClick}>×</button>`;
}

/** @param {{label: string, accept: string, onFile: (file: File) => void}} props */
export function UploadButton({ label, accept, onFile }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const handleChangeText = () => {
    const file = input.current?.files?.[0];
    if (file && input.current) {
      onFile(file);
      input.current.value = "";
    }
  };
  return html`
    <button type="button" onClick=${() => input.current?.click()}>${label}</button>
    <input type="file" hidden aria-label=${label} accept=${accept} ref=${input} onChange=${handleChangeText} />
  `;
}

/** Read-only text with a copy button. @param {{label: string, text: string}} props */
export function CopyableText({ label, text }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    input.current?.select();
    // navigator.clipboard exists only in a secure context (HTTPS or localhost).
    setCopied(await (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? document.execCommand("copy")));
    setTimeout(() => setCopied(false), 1500);
  };
  return html`
    <div class="copyable">
      <span>${label}</span>
      <input readonly aria-label=${label} value=${text} ref=${input} />
      <button type="button" aria-label="Copy ${label}" aria-live="polite" onClick=${copy}>${copied ? "Copied" : "Copy"}</button>
    </div>
  `;
}

/** @param {{value: string | null, fallback?: string}} props */
export const RelativeTime = ({ value, fallback = "" }) =>
  value ? html`<time datetime=${value} title=${new Date(value).toLocaleString()}>${formatRelativeTime(value)}</time>` : fallback;

/** Renders a publisher's link only if its scheme is http or https. @param {{href: string | null | undefined, children: Children}} props */
export const ExternalLink = ({ href, children }) =>
  /^https?:\/\//i.test(href ?? "") ? html`<a href=${href} target="_blank" rel="noopener noreferrer">${children}</a>` : children;
