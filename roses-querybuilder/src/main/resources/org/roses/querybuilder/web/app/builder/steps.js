// The sections of the form, in evaluation order.

import { Checkbox, Input, LabelledControl, RemoveButton, Select, withFocusTransfer } from "../ui/controls.js";
import { html } from "../ui/html.js";
import * as model from "./form-model.js";
import { ConditionGroup } from "./conditions.js";
import { FieldSelect, QuantityInput, ThresholdSlider, TIME_UNITS } from "./operands.js";
import { UnionForm } from "./union.js";

/** @import {Children} from "../ui/html.js" */
/** @import {Distinct, FeedForm, Join, UnionTerm} from "../types.js" */

const JOIN_KIND_LABELS = { join: "Keep items that match", left: "Keep all items and list matches", anti: "Drop items that match" };
const WINDOW_UNITS = { items: "items", ...TIME_UNITS };

/** @param {UnionTerm[]} terms @returns {string[]} */
const collectVariables = (terms) => terms.flatMap((term) => [term.variable, ...collectVariables(term.union)]).filter(Boolean);

/** @param {{title: string, hint?: string | false, children: Children}} props */
const Step = ({ title, hint, children }) => html`
  <section class="card step" tabindex="-1" aria-label=${title}><h2>${title}</h2>${hint && html`<p class="note">${hint}</p>`}${children}</section>
`;

/** @param {{join: Join, onChange: (join: Join | null) => void}} props */
function JoinForm({ join, onChange }) {
  const createSetter = model.createSetterFactory(join, onChange);
  return html`
    <div class="nested">
      <div class="line">
        <${Select} label="Join type" value=${join.kind} options=${JOIN_KIND_LABELS} onChange=${createSetter("kind")} />
        <span>in the last</span>
        <${QuantityInput} label="Window" quantity=${join.window} units=${WINDOW_UNITS} onChange=${createSetter("window")} />
        <span>of</span>
        <${RemoveButton} label="Remove the join" onClick=${() => onChange(null)} />
      </div>
      <${UnionForm} terms=${join.union} onChange=${createSetter("union")} />
      <${ConditionGroup} group=${join.condition} inJoin onChange=${createSetter("condition")} />
      <details open=${Boolean(join.name || join.variable)}>
        <summary>Names</summary>
        <div class="line">
          <${LabelledControl} label="Join name"><${Input} label="Join name" value=${join.name} onChange=${createSetter("name")} /><//>
          <${LabelledControl} label="Main stream variable"><${Input} label="Main stream variable" placeholder="$main" value=${join.variable}
            onChange=${(/** @type {string} */ name) => createSetter("variable")(model.toVariableName(name))} /><//>
        </div>
      </details>
    </div>
  `;
}

/** @param {{distinct: Distinct, onChange: (distinct: Distinct | null) => void}} props */
function DistinctForm({ distinct, onChange }) {
  const createSetter = model.createSetterFactory(distinct, onChange);
  return html`
    <div class="line">
      <span>Drop an item with</span>
      <${Select} label="Duplicate comparison" value=${String(distinct.similar)} options=${{ false: "the same", true: "a similar" }} onChange=${(/** @type {string} */ choice) => createSetter("similar")(choice === "true")} />
      <${FieldSelect} label="Field to compare" field=${distinct.field} onChange=${createSetter("field")} />
      ${distinct.similar && html`<${ThresholdSlider} value=${distinct.threshold} defaultValue="0.8" onChange=${createSetter("threshold")} />`}
      <${RemoveButton} label="Keep duplicates" onClick=${() => onChange(null)} />
    </div>
    <div class="line">
      <span>as another item in the last</span>
      <${QuantityInput} label="Duplicate window" quantity=${distinct.window ?? { count: "7", unit: "days" }} units=${WINDOW_UNITS} onChange=${createSetter("window")} />
    </div>
  `;
}

/** @param {{form: FeedForm, onChange: (form: FeedForm) => void}} props */
export function FormSteps({ form, onChange }) {
  const createSetter = model.createSetterFactory(form, onChange);
  const variables = collectVariables([...form.union, ...form.joins.flatMap((join) => join.union)]);
  const defaultDistinct = { field: model.createField("title"), similar: true, threshold: "", window: null };
  return html`
    <${Step} title="Read from"><${UnionForm} terms=${form.union} onChange=${createSetter("union")} /><//>
    <${Step} title="Filter" hint=${form.where.parts.length === 0 && "Every item is kept."}>
      <${ConditionGroup} group=${form.where} variables=${variables} onChange=${createSetter("where")} />
    <//>
    <${Step} title="Join" hint=${form.joins.length === 0 && "Compare each item with recent items from other sources."}>
      ${form.joins.map((join, index) => html`<${JoinForm} join=${join} onChange=${(/** @type {Join | null} */ changed) => createSetter("joins")(model.replaceAt(form.joins, index, changed))} />`)}
      <div class="line"><button class="add" onClick=${withFocusTransfer("section", "[aria-label='Join type']", () => createSetter("joins")([...form.joins, model.createJoin()]))}>Add a join</button></div>
    <//>
    <${Step} title="Duplicates">
      ${form.distinct
        ? html`<${DistinctForm} distinct=${form.distinct} onChange=${createSetter("distinct")} />`
        : html`<div class="line"><button class="add" onClick=${withFocusTransfer("section", "[aria-label='Duplicate comparison']", () => createSetter("distinct")(defaultDistinct))}>Remove duplicates</button></div>`}
    <//>
    <${Step} title="Publish as">
      <div class="line">
        <${LabelledControl} label="Name (used in the URL)">
          <${Input} label="Name (used in the URL)" value=${form.name} onChange=${(/** @type {string} */ name) => createSetter("name")(name.replace(/[^\p{L}\p{M}\p{Nd}_]+/gu, "-"))} />
        <//>
        <${LabelledControl} label="Title (shown in feed readers)"><${Input} label="Title (shown in feed readers)" placeholder=${form.name} value=${form.title} onChange=${createSetter("title")} /><//>
      </div>
      <${Checkbox} label="Public (readable without a key)" checked=${form.isPublic} onChange=${createSetter("isPublic")} />
    <//>
  `;
}
