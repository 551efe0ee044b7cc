// Factories for the empty parts of a feed form, and functions that validate and update it.

/** @import {Condition, FeedForm, Field, Join, UnionTerm, Value} from "../types.js" */

/** @param {string} name @returns {Field} */
export const createField = (name, inWindow = false) => ({ name, path: "", inWindow });

/** @param {string} kind @returns {Value} */
export const createValue = (kind, inJoin = false) => ({ kind, text: "", unit: kind === "ago" ? "days" : "", field: kind === "field" ? createField("title", inJoin) : null });

/** @param {string} operator @param {Condition[]} parts @returns {Condition} */
export const createGroup = (operator, parts = []) => ({ operator, parts, field: null, values: [], threshold: "" });

/** @param {boolean} inJoin @returns {Condition} */
export const createComparison = (inJoin) => ({
  ...createGroup(inJoin ? "similar" : "contains"),
  field: createField(inJoin ? "title" : "item"),
  values: [createValue(inJoin ? "field" : "text", inJoin)],
});

/** @param {string} kind @param {string} text @returns {UnionTerm} */
export const createTerm = (kind, text) => ({ kind, text, union: [], filter: createGroup("all"), variable: "" });

/** @param {string} name with or without the leading `$` */
export const toVariableName = (name) => name.replace(/^(?=[^$])/, "$");

/** @returns {Join} */
export const createJoin = () => ({ kind: "join", window: { count: "1", unit: "weeks" }, union: [], variable: "", condition: createGroup("all", [createComparison(true)]), name: "" });

/** @param {string} name @param {UnionTerm[]} union @returns {FeedForm} */
export const createForm = (name, union) => ({ name, title: "", isPublic: false, replacing: false, union, joins: [], where: createGroup("all"), distinct: null });

/** @param {Condition} condition @returns {boolean} */
const isConditionIncomplete = ({ field, values, parts }) =>
  field ? (field.name === "element" && !field.path) || (values.length > 0 && values.every((operand) => !operand.field && !operand.text && operand.kind !== "empty")) : parts.some(isConditionIncomplete);

/** @param {Condition} condition @returns {boolean} */
const isEmptyGroup = ({ field, parts }) => !field && parts.every(isEmptyGroup);

/** @param {UnionTerm[]} terms @returns {boolean} */
const isUnionIncomplete = (terms) => terms.length === 0 || terms.some((unionTerm) => isConditionIncomplete(unionTerm.filter) || (unionTerm.kind === "group" && isUnionIncomplete(unionTerm.union)));

/** Returns whether printing the form would omit a partially completed part. @param {FeedForm} form */
export const isFormIncomplete = ({ union, where, joins }) =>
  isUnionIncomplete(union) || isConditionIncomplete(where) || joins.some((formJoin) => isUnionIncomplete(formJoin.union) || isConditionIncomplete(formJoin.condition) || isEmptyGroup(formJoin.condition));

/** Returns a copy of `list` with `value` at `index`, or without that element if `value` is null. @template T @param {T[]} list @param {number} index @param {T | null} value */
export const replaceAt = (list, index, value) => list.flatMap((element, elementIndex) => (elementIndex !== index ? [element] : value === null ? [] : [value]));

/** Returns a function that creates the setter for a named property of `object`. @template T @param {T} object @param {(object: T) => void} onChange */
export const createSetterFactory = (object, onChange) => (/** @type {keyof T} */ name) => (/** @type {unknown} */ value) => onChange({ ...object, [name]: value });
