import { ExternalLink, RelativeTime } from "./controls.js";
import { html } from "./html.js";

/** @import {Children} from "./html.js" */

/**
 * One feed item, rendered as plain text.
 * @param {{title: Children, link?: string | null, source?: string | null, date: string | null, tags: Children, text: Children,
 *   related: {title?: string | null, link?: string | null}[], isNew?: boolean, children?: Children}} props
 */
export const Article = ({ title, link, source, date, tags, text, related, isNew, children }) => html`
  <article class=${isNew ? "new-item" : undefined}>
    <h3 dir="auto"><${ExternalLink} href=${link}>${title || "(no title)"}<//></h3>
    <p class="metadata">${source && html`<span>${source}</span>`}<${RelativeTime} value=${date} />${tags && html`<span>${tags}</span>`}</p>
    ${text && html`<p dir="auto">${text}</p>`}
    ${related.length > 0 &&
    html`<ul class="related" aria-label="Related">
      ${related.slice(0, 5).map((relatedItem) => html`<li><${ExternalLink} href=${relatedItem.link}>${relatedItem.title || relatedItem.link || "(no title)"}<//></li>`)}
      ${related.length > 5 && html`<li>and ${related.length - 5} more</li>`}
    </ul>`}
    ${children}
  </article>
`;
