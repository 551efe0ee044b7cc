import { encodePath } from "../api.js";
import { navigateTo } from "../router.js";
import { html } from "../ui/html.js";
import { AddSourceForm } from "./add-source.js";

/** @import {Children} from "../ui/html.js" */
/** @import {Source} from "../types.js" */

const focusInput = (/** @type {HTMLElement | null} */ view) => void requestAnimationFrame(() => view?.querySelector("input")?.focus());

/** Shown while the server has no sources. @param {{children: Children}} props */
export const WelcomeView = ({ children }) => html`
  <div class="welcome" ref=${focusInput}>
    <h1>Create your first feed</h1>
    <p class="note">Start with a site that you follow. You can enter the URL of its home page.</p>
    <${AddSourceForm} onAdded=${(/** @type {Source} */ source) => navigateTo(encodePath`/new?from=${source.name ?? ""}`)} />
    <ol>
      <li><strong>Add a source</strong>ROSES finds the site's feed and polls it.</li>
      <li><strong>Define a feed</strong>Filter, merge and join sources with a live preview.</li>
      <li><strong>Subscribe</strong>Add the URL to your feed reader, or receive items by email.</li>
    </ol>
    <div class="actions"><span class="note">Already have a script?</span>${children}</div>
  </div>
`;
