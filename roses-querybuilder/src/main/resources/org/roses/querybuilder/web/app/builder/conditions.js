import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { RemoveButton, Select, withFocusTransfer } from "../ui/controls.js";
import { html } from "../ui/html.js";
import * as model from "./form-model.js";
import { FieldSelect, ThresholdSlider, ValueInput } from "./operands.js";

/** @import {Condition, Field, Value} from "../types.js" */

/** The values that occur in the previewed items, by field. */
export const SuggestionsContext = createContext(/** @type {Record<string, string[]>} */ ({}));

const GROUP_OPERATORS = { all: "All of these", any: "Any of these", none: "None of these" };
const EQUALITY_OPERATORS = { "=": "is", "<>": "is not" };
const EXISTENCE_OPERATORS = { exists: "exists", "not exists": "is missing" };
const TEXT_OPERATORS = {
  contains: "contains",
  "not contains": "doesn't contain",
  ...EQUALITY_OPERATORS,
  similar: "is similar to",
  "not similar": "isn't similar to",
  matches: "matches pattern",
  "not matches": "doesn't match",
  ...EXISTENCE_OPERATORS,
};
const NUMBER_OPERATORS = { "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least" };
const DATE_OPERATORS = { ">=": "is on or after", ">": "is after", "<": "is before", "<=": "is on or before", ...EQUALITY_OPERATORS };

/** @param {Field} field @returns {Record<string, string>} */
const getOperators = ({ name }) => (name === "date" ? DATE_OPERATORS : name === "element" ? { ...TEXT_OPERATORS, ...NUMBER_OPERATORS } : TEXT_OPERATORS);

/** Returns the value kinds that a comparison accepts, with the default first. @param {Field} field @param {string} operator */
const getValueKinds = ({ name }, operator) =>
  operator.endsWith("exists") ? [] : operator.endsWith("matches") ? ["text"] : name === "date" ? ["ago", "text", "field"] : operator in NUMBER_OPERATORS ? ["number", "field"]
    : name === "element" && operator in EQUALITY_OPERATORS ? ["text", "number", "field"] : ["text", "field"];

/** Changes the field and operator of a comparison, keeping the values that remain valid. @param {Condition} condition @param {Field} field @param {string} requestedOperator @param {boolean} inJoin */
function updateComparison(condition, field, requestedOperator, inJoin) {
  const isNegated = /^not |<>/.test(requestedOperator);
  const operator = requestedOperator in getOperators(field) ? requestedOperator : isNegated ? "<>" : Object.keys(getOperators(field))[0];
  const kinds = getValueKinds(field, operator);
  const compatibleValues = condition.values.filter((value) => kinds.includes(value.kind) && (value.field || value.text));
  if (compatibleValues.length > 1 && !operator.endsWith("contains")) {
    return model.createGroup(isNegated ? "all" : "any", compatibleValues.map((value) => ({ ...condition, field, operator, values: [value] })));
  }
  return { ...condition, field, operator, values: compatibleValues.length > 0 ? compatibleValues : kinds.slice(0, 1).map((kind) => model.createValue(kind, inJoin)) };
}

/** @param {{condition: Condition, inJoin: boolean, onChange: (condition: Condition | null) => void}} props */
function ComparisonForm({ condition, inJoin, onChange }) {
  const field = /** @type {Field} */ (condition.field);
  const valuesByField = useContext(SuggestionsContext);
  const setValue = (/** @type {number} */ index, /** @type {Value | null} */ value) => onChange({ ...condition, values: model.replaceAt(condition.values, index, value) });
  const emptyValueIndex = condition.values.findIndex((value) => value.kind === "text" && value.text === "");
  const acceptsMultipleValues = condition.operator.endsWith("contains") && condition.values[0].kind === "text";
  const isPathMissing = field.name === "element" && field.path === "";
  const candidates = isPathMissing ? valuesByField.element : emptyValueIndex < 0 || field.name === "element" ? [] : valuesByField[["item", "description"].includes(field.name) ? "title" : field.name];
  const suggestions = candidates?.filter((text) => condition.values.every((value) => value.text !== text)) ?? [];
  const applySuggestion = (/** @type {string} */ text) => (isPathMissing ? onChange({ ...condition, field: { ...field, path: text } }) : setValue(emptyValueIndex, { ...condition.values[emptyValueIndex], text }));
  return html`
    <div class="comparison">
      <div class="line">
        <${FieldSelect} label="Field" field=${field} inJoin=${inJoin} onChange=${(/** @type {Field} */ changed) => onChange(updateComparison(condition, changed, condition.operator, inJoin))} />
        <${Select} label="Operator" value=${condition.operator} options=${getOperators(field)} onChange=${(/** @type {string} */ operator) => onChange(updateComparison(condition, field, operator, inJoin))} />
        ${condition.values.map((value, index) => html`
          ${index > 0 && html`<span>or</span>`}
          <${ValueInput} value=${value} kinds=${condition.values.length > 1 ? [] : getValueKinds(field, condition.operator)} isDate=${field.name === "date"} inJoin=${inJoin}
            onChange=${(/** @type {Value} */ changed) => setValue(index, changed)} onRemove=${() => condition.values.length > 1 && setValue(index, null)} />
        `)}
        ${acceptsMultipleValues && emptyValueIndex < 0 &&
        html`<button class="link" aria-label="Add another word" onClick=${withFocusTransfer(".comparison", ".value", () => onChange({ ...condition, values: [...condition.values, model.createValue("text")] }))}>or…</button>`}
        ${condition.operator.endsWith("similar") && html`<${ThresholdSlider} value=${condition.threshold} defaultValue="0.5" onChange=${model.createSetterFactory(condition, onChange)("threshold")} />`}
      </div>
      <${RemoveButton} label="Remove the condition" onClick=${() => onChange(null)} />
      ${suggestions.length > 0 &&
      html`<div class="chips" role="group" aria-label="Values from the previewed items">
        ${suggestions.slice(0, 8).map((text) => html`<button key=${text} onClick=${withFocusTransfer(".comparison", ".value", () => applySuggestion(text))}>${text}</button>`)}
      </div>`}
    </div>
  `;
}

/**
 * A group of conditions, of which all, any or none must hold. A direct subgroup may be scoped to one of `variables`.
 * @param {{group: Condition, inJoin?: boolean, variables?: string[], scopes?: string[], nested?: boolean, onChange: (group: Condition | null) => void}} props
 */
export function ConditionGroup({ group, inJoin = false, variables = [], scopes = [], nested, onChange }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const [addedCount, setAddedCount] = useState(0);
  useEffect(() => {
    /** @type {HTMLElement | null | undefined} */ (addedCount ? element.current?.querySelector(":scope > .parts > :last-child select") : null)?.focus();
  }, [addedCount]);
  const createSetter = model.createSetterFactory(group, onChange);
  const addPart = (/** @type {Condition} */ part) => {
    createSetter("parts")([...group.parts, part]);
    setAddedCount(addedCount + 1);
  };
  const options = { ...GROUP_OPERATORS, ...Object.fromEntries(scopes.map((variable) => [variable, `All of these, for ${variable}`])) };
  return html`
    <div class=${nested ? "group nested" : "group"} ref=${element}>
      ${(nested || group.parts.length > 1 || group.operator !== "all") &&
      html`<div class="line">
        <${Select} label="Group operator" value=${group.operator} options=${options} onChange=${createSetter("operator")} />
        ${nested && html`<${RemoveButton} label="Remove the group" onClick=${() => onChange(null)} />`}
      </div>`}
      <div class="parts">
        ${group.parts.map((part, index) => {
          const updatePart = (/** @type {Condition | null} */ changed) => createSetter("parts")(model.replaceAt(group.parts, index, changed));
          return part.field
            ? html`<${ComparisonForm} condition=${part} inJoin=${inJoin} onChange=${updatePart} />`
            : html`<${ConditionGroup} group=${part} inJoin=${inJoin} scopes=${variables} nested onChange=${updatePart} />`;
        })}
      </div>
      <div class="line">
        <button class="add" onClick=${() => addPart(model.createComparison(inJoin))}>Add a condition</button>
        <button class="add" onClick=${() => addPart(model.createGroup(group.operator === "any" ? "all" : "any", [model.createComparison(inJoin)]))}>Add a group</button>
      </div>
    </div>
  `;
}
