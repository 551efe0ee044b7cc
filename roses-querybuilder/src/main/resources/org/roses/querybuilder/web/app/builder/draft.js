// One statement in two representations, form and text. After an edit to either, the server derives the other.

import { useEffect, useRef, useState } from "preact/hooks";
import { connectionEvents, requestJson } from "../api.js";

/** @import {FeedForm} from "../types.js" */

/** @param {FeedForm} form @returns {Promise<string>} */
export const printStatement = async (form) => (await requestJson("POST", "/api/print", JSON.stringify(form))).statement;

/** @param {string} text @returns {Promise<FeedForm>} */
export const parseStatement = (text) => requestJson("POST", "/api/parse", text);

/** @param {{form: FeedForm, text: string}} initialDraft */
export function useDraft(initialDraft) {
  const [draft, setDraft] = useState({ ...initialDraft, hasParseError: false, edited: false });
  // The most recent edit. Responses for earlier edits are ignored.
  const lastEdit = useRef({ getText: async () => initialDraft.text, synchronize: () => {} });

  /** @param {Partial<typeof draft>} changes @param {() => Promise<string>} getText @param {() => Promise<Partial<typeof draft>>} deriveCounterpart */
  function applyEdit(changes, getText, deriveCounterpart) {
    const edit = {
      getText,
      synchronize: () => void deriveCounterpart().then((counterpart) => lastEdit.current === edit && setDraft((previous) => ({ ...previous, ...counterpart })), () => {}),
    };
    lastEdit.current = edit;
    setDraft((previous) => ({ ...previous, ...changes, edited: true }));
    edit.synchronize();
  }

  useEffect(() => {
    const resynchronize = () => lastEdit.current.synchronize();
    connectionEvents.addEventListener("reconnected", resynchronize);
    return () => connectionEvents.removeEventListener("reconnected", resynchronize);
  }, []);

  return {
    ...draft,
    /** Returns the statement text, including edits that are not synchronized yet. */
    getLatestText: () => lastEdit.current.getText(),
    editForm: (/** @type {FeedForm} */ form) => applyEdit({ form, hasParseError: false }, () => printStatement(form), async () => ({ text: await printStatement(form) })),
    editText: (/** @type {string} */ text) =>
      applyEdit({ text }, async () => text, () => parseStatement(text).then((form) => ({ form, hasParseError: false }), () => ({ hasParseError: true }))),
  };
}
