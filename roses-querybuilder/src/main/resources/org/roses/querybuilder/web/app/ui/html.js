import htm from "htm";
import { h } from "preact";

/** @typedef {import("preact").ComponentChildren} Children */

/** Creates elements from a template. An interpolated string is always text or an attribute value, never markup. */
export const html = htm.bind(h);
