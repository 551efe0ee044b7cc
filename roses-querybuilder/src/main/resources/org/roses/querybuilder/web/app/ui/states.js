// Loading, empty and error states, status badges and view headings.

import { useEffect, useRef } from "preact/hooks";
import { html } from "./html.js";

/** @import {Children} from "./html.js" */
/** @import {ApiError} from "../api.js" */
/** @import {AsyncData} from "../hooks.js" */

/** @param {{error: ApiError | null, showLineNumbers?: boolean}} props */
export const ErrorNotice = ({ error, showLineNumbers }) =>
  error &&
  html`<div class="notice error" role="alert">
    ${error.diagnostics.slice(0, 10).map((diagnostic) => html`<p>${showLineNumbers && diagnostic.line ? `Line ${diagnostic.line}: ` : ""}${diagnostic.message}</p>`)}
    ${error.diagnostics.length > 10 && html`<p>And ${error.diagnostics.length - 10} more.</p>`}
  </div>`;

/** @param {{title: string, children?: Children}} props */
export const EmptyState = ({ title, children }) => html`<div class="empty"><strong>${title}</strong>${children}</div>`;

/** Renders the loaded data, or else the error or a loading indicator. @template T @param {AsyncData<T>} asyncData @param {(data: T) => Children} renderContent */
export function renderAsyncData({ data, error }, renderContent) {
  if (error?.status === 404) {
    return html`<${EmptyState} title=${error.message}><a href="#/">Go to the feed list</a><//>`;
  }
  return data !== null ? renderContent(data) : error ? html`<${ErrorNotice} error=${error} />` : html`<p class="loading" role="status">Loading…</p>`;
}

/** @param {{list: {data: {next: unknown} | null, loadMore: () => void}}} props */
export const ShowMoreButton = ({ list }) => list.data?.next && html`<button class="more" onClick=${list.loadMore}>Show more</button>`;

/** @param {{state: string}} props */
export const StateBadge = ({ state }) => html`<span class="state ${state}">${state}</span>`;

/** A view's title and actions. The title receives the focus, so keyboard navigation starts there. @param {{title: string, note?: Children, children?: Children}} props */
export function Heading({ title, note, children }) {
  const heading = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => heading.current?.focus({ preventScroll: true }), []);
  useEffect(() => void (document.title = `${title} · ROSES`), [title]);
  return html`
    <div class="heading">
      <div><h1 tabindex="-1" ref=${heading}>${title}</h1>${note && html`<p class="note">${note}</p>`}</div>
      <div class="actions">${children}</div>
    </div>
  `;
}

/** @param {{script: string | null | undefined}} props */
export const ScriptOwnerNotice = ({ script }) => script && html`<p class="notice">Defined in the script <code>${script}</code>. Edit that script to make changes.</p>`;
