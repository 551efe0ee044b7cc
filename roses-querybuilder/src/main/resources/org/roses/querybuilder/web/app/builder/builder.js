import { useEffect } from "preact/hooks";
import { ApiError, encodePath, requestJson } from "../api.js";
import { useAsyncAction, useAsyncData, useDebouncedValue, useInterval } from "../hooks.js";
import { navigateTo, setUnsavedChanges } from "../router.js";
import { html } from "../ui/html.js";
import { ErrorNotice, Heading, renderAsyncData, ScriptOwnerNotice } from "../ui/states.js";
import * as model from "./form-model.js";
import { SuggestionsContext } from "./conditions.js";
import { parseStatement, printStatement, useDraft } from "./draft.js";
import { Editor } from "./editor.js";
import { PreviewPane } from "./preview.js";
import { FormSteps } from "./steps.js";

/** @import {Feed, FeedForm, Preview} from "../types.js" */

/** @param {string} baseName */
async function findUnusedName(baseName) {
  const pages = await Promise.all(["feeds", "sources"].map((kind) => requestJson("GET", encodePath`/api/${kind}?limit=1000&q=${baseName}`)));
  const usedNames = new Set(pages.flatMap(({ items }) => items).map((item) => item.name?.toLowerCase()));
  let name = baseName;
  for (let suffix = 2; usedNames.has(name.toLowerCase()); suffix++) {
    name = `${baseName}-${suffix}`;
  }
  return name;
}

/** @param {{initialDraft: {form: FeedForm, text: string}, editedFeedName?: string}} props */
function Builder({ initialDraft, editedFeedName }) {
  const draft = useDraft(initialDraft);
  const text = useDebouncedValue(draft.text);
  const hasInput = draft.hasParseError || draft.form.union.length > 0;
  const preview = useAsyncData(/** @returns {Promise<Preview | null>} */ async () => (hasInput ? requestJson("POST", "/api/preview", text) : null), text);
  const publishAction = useAsyncAction();
  useInterval(preview.reload, preview.data?.unread.length && !preview.error ? 3 : 0);
  useEffect(() => setUnsavedChanges(draft.edited), [draft.edited]);
  useEffect(publishAction.clear, [draft.text, draft.form]);

  const replacesFeed = editedFeedName?.toLowerCase() === draft.form.name.toLowerCase();
  const publishFeed = async () => {
    const statement = await draft.getLatestText();
    const { name } = await parseStatement(statement);
    if (model.isFormIncomplete(draft.form)) {
      throw new ApiError(400, [{ message: "A condition or join is incomplete. Complete or remove it." }]);
    }
    const nameLookups = editedFeedName?.toLowerCase() === name.toLowerCase() ? [] : await Promise.allSettled(["feeds", "sources"].map((kind) => requestJson("GET", encodePath`/api/${kind}/${name}`)));
    if (nameLookups.some(({ status }) => status === "fulfilled")) {
      throw new ApiError(400, [{ message: `The name '${name}' is already in use. Choose a different name.` }]);
    }
    await (nameLookups.length === 0 ? requestJson("PUT", encodePath`/api/feeds/${name}`, statement) : requestJson("POST", "/api/statements", statement));
    setUnsavedChanges(false);
    navigateTo(encodePath`/feeds/${name}` + (replacesFeed ? "" : "?published"));
  };
  const validationError = hasInput && text === draft.text && !preview.pending && preview.error?.status === 400 ? preview.error : null;
  return html`
    <${Heading} title=${editedFeedName ? `Edit ${editedFeedName}` : "New feed"}>
      <a class="button" href=${editedFeedName ? encodePath`#/feeds/${editedFeedName}` : "#/feeds"}>Cancel</a>
      <button class="primary" disabled=${!hasInput} aria-busy=${publishAction.pending} onClick=${() => publishAction.run(publishFeed)}>
        ${publishAction.pending ? "Publishing…" : replacesFeed ? "Publish changes" : editedFeedName ? "Publish as a new feed" : "Publish"}
      </button>
    <//>
    <${ErrorNotice} error=${publishAction.error} />
    <div class="builder">
      <fieldset class="steps" disabled=${draft.hasParseError}>
        ${draft.hasParseError &&
        html`<p class="notice">The form is disabled because the statement has a syntax error.${" "}
          <a href="#" onClick=${(/** @type {Event} */ event) => (event.preventDefault(), draft.editForm(draft.form))}>Revert to the form</a></p>`}
        <${SuggestionsContext.Provider} value=${preview.data?.seen ?? {}}><${FormSteps} form=${draft.form} onChange=${draft.editForm} /><//>
      </fieldset>
      <div class="output">
        <section class="card">
          <h2>Statement <span class="note">Press Ctrl+Space for suggestions</span></h2>
          <${Editor} text=${draft.text} diagnostics=${(publishAction.error ?? validationError)?.diagnostics} onChange=${draft.editText} />
          <${ErrorNotice} error=${validationError} showLineNumbers />
        </section>
        <${PreviewPane} asyncData=${preview} hasInput=${hasInput} stale=${validationError !== null} />
      </div>
    </div>
  `;
}

/** @param {{from: string | null, copy: string | null}} props */
export function NewFeedView({ from, copy }) {
  const initialDraft = useAsyncData(async () => {
    const form = copy
      ? { ...(await parseStatement((await requestJson("GET", encodePath`/api/feeds/${copy}`)).statement)), name: await findUnusedName(`${copy}-copy`), replacing: false }
      : model.createForm(await findUnusedName(from ? `my-${from}` : "my-feed"), from ? [model.createTerm("name", from)] : []);
    return { form, text: await printStatement(form) };
  }, "");
  return renderAsyncData(initialDraft, (data) => html`<${Builder} initialDraft=${data} />`);
}

/** @param {{name: string}} props */
export function EditFeedView({ name }) {
  const initialDraft = useAsyncData(async () => {
    /** @type {Feed} */
    const feed = await requestJson("GET", encodePath`/api/feeds/${name}`);
    return { script: feed.script, form: { ...(await parseStatement(feed.statement)), replacing: false }, text: feed.statement };
  }, "");
  return renderAsyncData(initialDraft, (data) =>
    data.script
      ? html`<${Heading} title=${name}><a class="button" href=${encodePath`#/new?copy=${name}`}>Duplicate</a><//><${ScriptOwnerNotice} script=${data.script} />`
      : html`<${Builder} initialDraft=${data} editedFeedName=${name} />`,
  );
}
