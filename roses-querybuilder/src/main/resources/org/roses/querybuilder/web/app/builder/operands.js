// Inputs for the operands of a comparison.

import { Input, Select } from "../ui/controls.js";
import { html } from "../ui/html.js";
import * as model from "./form-model.js";

/** @import {Field, Quantity, Value} from "../types.js" */

const FIELD_LABELS = {
  item: "any text",
  title: "title",
  description: "description",
  author: "author",
  category: "category",
  link: "link",
  links: "links in the text",
  enclosure: "attachment",
  date: "date",
  source: "source",
  element: "element…",
};
const JOIN_FIELD_LABELS = { ...FIELD_LABELS, ...Object.fromEntries(Object.entries(FIELD_LABELS).map(([name, text]) => [`window.${name}`, `window ${text.replace("any ", "")}`])) };

/** @type {Record<string, string>} */
const VALUE_KIND_LABELS = { text: "text", number: "number", ago: "time ago", field: "field" };

/** @type {Record<string, string>} */
const PLACEHOLDERS = { number: "20 or 1:30:00", empty: "(empty)" };

export const TIME_UNITS = Object.fromEntries(["seconds", "minutes", "hours", "days", "weeks", "months", "years"].map((unit) => [unit, unit]));

/** @param {{label: string, field: Field, inJoin?: boolean, onChange: (field: Field) => void}} props */
export function FieldSelect({ label, field, inJoin, onChange }) {
  const selectField = (/** @type {string} */ choice) => onChange(model.createField(choice.replace("window.", ""), choice.startsWith("window.")));
  return html`
    <${Select} label=${label} value=${(field.inWindow ? "window." : "") + field.name} options=${inJoin ? JOIN_FIELD_LABELS : FIELD_LABELS} onChange=${selectField} />
    ${field.name === "element" && html`<${Input} label="Element name" class="value" placeholder="itunes:duration" value=${field.path} onChange=${model.createSetterFactory(field, onChange)("path")} />`}
  `;
}

/** @param {{label: string, quantity: Quantity, units: Record<string, string>, onChange: (quantity: Quantity) => void}} props */
export function QuantityInput({ label, quantity, units, onChange }) {
  const createSetter = model.createSetterFactory(quantity, onChange);
  return html`
    <${Input} label="${label}: count" type="number" min="1" value=${quantity.count} onChange=${createSetter("count")} />
    <${Select} label="${label}: unit" value=${quantity.unit} options=${units} onChange=${createSetter("unit")} />
  `;
}

/** @param {{value: string, defaultValue: string, onChange: (value: string) => void}} props */
export const ThresholdSlider = ({ value, defaultValue, onChange }) => html`
  <label class="threshold" title="The fraction of words in common">
    <input type="range" aria-label="Similarity threshold" min="0.05" max="1" step="0.05" value=${value || defaultValue}
      onInput=${(/** @type {Event} */ event) => onChange(/** @type {HTMLInputElement} */ (event.currentTarget).value)} />
    ${Math.round(100 * Number(value || defaultValue))}%
  </label>
`;

/** @param {{value: Value, kinds: string[], isDate: boolean, inJoin: boolean, onChange: (value: Value) => void, onRemove: () => void}} props */
export function ValueInput({ value, kinds, isDate, inJoin, onChange, onRemove }) {
  const createSetter = model.createSetterFactory(value, onChange);
  // Comparing two fields of one item is rare, so outside a join it is offered only if the statement already uses it.
  const availableKinds = kinds.filter((kind) => kind !== "field" || inJoin || value.field);
  const options = Object.fromEntries(availableKinds.map((kind) => [kind, isDate && kind === "text" ? "date" : VALUE_KIND_LABELS[kind]]));
  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => event.key === "Backspace" && value.text === "" && onRemove();
  return html`
    ${value.kind !== "empty" && availableKinds.length > 1 &&
    html`<${Select} label="Value type" value=${value.kind} options=${options} onChange=${(/** @type {string} */ kind) => onChange(model.createValue(kind, inJoin))} />`}
    ${value.field
      ? html`<${FieldSelect} label="Other field" field=${value.field} inJoin=${inJoin} onChange=${createSetter("field")} />`
      : value.kind === "ago"
        ? html`<${QuantityInput} label="Time ago" quantity=${{ count: value.text, unit: value.unit }} units=${TIME_UNITS} onChange=${(/** @type {Quantity} */ { count, unit }) => onChange({ ...value, text: count, unit })} />`
        : html`<${Input} label="Value" class="value" placeholder=${isDate ? "2026-11-01" : (PLACEHOLDERS[value.kind] ?? "a word or phrase")} value=${value.text}
            onChange=${(/** @type {string} */ text) => onChange({ ...value, text, kind: value.kind === "empty" ? "text" : value.kind })} onKeyDown=${handleKeyDown} />`}
  `;
}
