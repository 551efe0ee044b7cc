import { useState } from "preact/hooks";
import { Input, LabelledControl, RemoveButton, withFocusTransfer } from "../ui/controls.js";
import { html } from "../ui/html.js";
import * as model from "./form-model.js";
import { ConditionGroup } from "./conditions.js";
import { SourcePicker } from "./picker.js";

/** @import {UnionTerm} from "../types.js" */

/** @param {{term: UnionTerm, onChange: (term: UnionTerm | null) => void}} props */
function TermForm({ term, onChange }) {
  const [isFilterRequested, setIsFilterRequested] = useState(false);
  const createSetter = model.createSetterFactory(term, onChange);
  const isExpanded = isFilterRequested || term.filter.parts.length > 0 || term.variable !== "";
  const label = term.text || "the group";
  return html`
    <li class=${isExpanded || term.kind === "group" ? "term open" : "term"}>
      <div class="line">
        <strong>${term.text || "Group"}</strong>
        ${!isExpanded && html`<button class="link" aria-label="Filter only ${label}" onClick=${withFocusTransfer(".term", ".group .add:first-child", () => setIsFilterRequested(true))}>filter</button>`}
        <${RemoveButton} label="Remove ${label}" onClick=${() => (setIsFilterRequested(false), onChange(null))} />
      </div>
      ${term.kind === "group" && html`<${UnionForm} terms=${term.union} onChange=${createSetter("union")} />`}
      ${isExpanded &&
      html`
        <${ConditionGroup} group=${term.filter} onChange=${createSetter("filter")} />
        <details open=${term.variable !== ""}>
          <summary>Variable</summary>
          <${LabelledControl} label="Variable for use in later conditions">
            <${Input} label="Variable of ${label}" placeholder="$name" value=${term.variable} onChange=${(/** @type {string} */ name) => createSetter("variable")(model.toVariableName(name))} />
          <//>
        </details>
      `}
    </li>
  `;
}

/** The sources and feeds of a union. @param {{terms: UnionTerm[], onChange: (terms: UnionTerm[]) => void}} props */
export function UnionForm({ terms, onChange }) {
  const [isPicking, setIsPicking] = useState(false);
  const addTerm = (/** @type {UnionTerm} */ term) => {
    setIsPicking(false);
    onChange([...terms, term]);
  };
  const isPickerOpen = isPicking || terms.length === 0;
  return html`
    <ul class="terms" hidden=${terms.length === 0}>
      ${terms.map((term, index) => html`<${TermForm} term=${term} onChange=${(/** @type {UnionTerm | null} */ changed) => onChange(model.replaceAt(terms, index, changed))} />`)}
      <li>
        <button class="add" aria-expanded=${isPickerOpen} onClick=${() => setIsPicking(!isPicking)}>Add a source</button>
        ${terms.length > 1 && html`<button class="link" onClick=${() => onChange([{ ...model.createTerm("group", ""), union: terms }])}>Group these sources</button>`}
      </li>
    </ul>
    ${isPickerOpen && html`<${SourcePicker} autoFocus=${isPicking} excludedNames=${terms.map((term) => term.text)} onPick=${(/** @type {string} */ name) => addTerm(model.createTerm("name", name))} />`}
  `;
}
