import { useEffect, useRef, useState } from "preact/hooks";
import { encodePath, requestJson } from "../api.js";
import { useAsyncAction, useAsyncData, useDebouncedValue } from "../hooks.js";
import { Input } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { ErrorNotice, renderAsyncData } from "../ui/states.js";
import { addSource } from "../views/add-source.js";

const MAX_RESULTS = 20;
const URL_PATTERN = /^(\w+:\/\/\S+|[^\s/]+[.:]\w\S*)$/;

/** @param {string} query @returns {Promise<{name: string, title: string | null, kind?: string}[]>} */
const searchSourcesAndFeeds = async (query) =>
  (await Promise.all(["sources", "feeds"].map((kind) => requestJson("GET", encodePath`/api/${kind}?named&limit=${MAX_RESULTS}&q=${query}`)))).flatMap(({ items }) => items);

/** Searches for a source or feed, or registers a URL as a new source. @param {{autoFocus: boolean, excludedNames: string[], onPick: (name: string) => void}} props */
export function SourcePicker({ autoFocus, excludedNames, onPick }) {
  const [inputText, setInputText] = useState("");
  const query = useDebouncedValue(inputText.trim());
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const pickName = useRef(onPick);
  pickName.current = (name) => {
    form.current?.closest("section")?.focus({ preventScroll: true });
    onPick(name);
  };
  const action = useAsyncAction();
  const searchResults = useAsyncData(() => searchSourcesAndFeeds(query), query);
  useEffect(() => void (autoFocus && form.current?.querySelector("input")?.focus()), []);

  const isUrl = URL_PATTERN.test(inputText.trim());
  const choices = (searchResults.data ?? []).filter((choice) => !excludedNames.includes(choice.name));
  const handleSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    action.run(async () => {
      const matches = isUrl ? [await addSource(inputText)] : (await searchSourcesAndFeeds(inputText.trim())).filter((choice) => !excludedNames.includes(choice.name));
      const name = (matches.find((choice) => choice.name === inputText.trim()) ?? matches[0])?.name;
      if (name) {
        pickName.current(name);
      }
    });
  };
  return html`
    <form class="picker" ref=${form} onSubmit=${handleSubmit}>
      <div class="line">
        <${Input} type="search" label="Search sources and feeds, or paste a URL" placeholder="Search, or paste a site's URL" value=${inputText} onChange=${setInputText} />
        ${isUrl && html`<button class="primary" aria-busy=${action.pending}>${action.pending ? "Fetching…" : "Add this URL"}</button>`}
      </div>
      <${ErrorNotice} error=${action.error} />
      ${renderAsyncData(searchResults, () =>
        choices.length === 0
          ? !isUrl && html`<p class="note">${query ? "No source or feed matches the search" : "There are no other sources or feeds"}. Paste a URL to add a source.</p>`
          : html`<ul>
              ${choices.map(({ name, title, kind }) => html`
                <li key=${name}>
                  <button type="button" onClick=${() => pickName.current(name)}>
                    <strong>${name}</strong><span class="note truncated">${title !== name && title}</span><span class="badge">${!kind ? "feed" : kind === "feed" ? "source" : kind}</span>
                  </button>
                </li>
              `)}
            </ul>`,
      )}
    </form>
  `;
}
