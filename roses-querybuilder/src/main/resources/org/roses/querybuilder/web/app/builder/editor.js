// The CodeMirror statement editor. It only highlights tokens; diagnostics and completions come from the server.

import { useEffect, useRef } from "preact/hooks";
import { loadLibrary, requestJson } from "../api.js";
import { useAsyncData } from "../hooks.js";
import { html } from "../ui/html.js";
import { renderAsyncData } from "../ui/states.js";

/** @import {Diagnostic} from "../types.js" */

const WORD_PATTERN = /^[\p{L}\p{M}\p{Nd}_]+(-[\p{L}\p{M}\p{Nd}_]+)*/u;

/** @type {[RegExp, string][]} */
const TOKEN_STYLES = [
  [/^(--.*|\/\*.*?(\*\/|$))/, "comment"],
  [/^("[^"]*"?|'[^']*'?|[“„][^“”]*[“”]?|https?:\/\/[^\s;|()[\]]+)/, "string"],
  [/^\$[\p{L}\p{Nd}_-]*/u, "variable-2"],
  [/^\d+(\.\d+)?(?![\p{L}_-])/u, "number"],
];

async function loadEditorMode() {
  const [{ keywords }] = await Promise.all([requestJson("GET", "/api/keywords"), loadLibrary("codemirror").then(() => loadLibrary("show-hint"))]);
  const keywordSet = new Set(keywords);
  CodeMirror.defineMode("roses", () => ({
    token(stream) {
      const tokenStyle = TOKEN_STYLES.find(([pattern]) => stream.match(pattern));
      const word = tokenStyle ? "" : (stream.match(WORD_PATTERN)?.[0] ?? stream.next() ?? "").toLowerCase();
      return tokenStyle?.[1] ?? (keywordSet.has(word) || keywordSet.has(`${word}s`) ? "keyword" : null);
    },
  }));
  return true;
}

/**
 * Returns the completions at the caret. Unless `isExplicit`, they are offered only inside a word.
 * @param {CodeMirror.Editor} editor @param {boolean} isExplicit @returns {Promise<CodeMirror.Hints | null>}
 */
async function fetchHints(editor, isExplicit) {
  const caret = editor.getCursor();
  /** @type {{typed: string, options: {text: string, kind: string}[]} | null} */
  const completion = await requestJson("POST", "/api/complete", editor.getRange({ line: 0, ch: 0 }, caret)).catch(() => null);
  if (!completion || (!isExplicit && !completion.typed) || completion.options.some(({ text }) => text === completion.typed)) {
    return null;
  }
  const hasClosingQuote = completion.typed.startsWith('"') && editor.getLine(caret.line)[caret.ch] === '"';
  return {
    list: completion.options.map(({ text, kind }) => ({ text, className: `hint-${kind}` })),
    from: { line: caret.line, ch: caret.ch - completion.typed.length },
    to: { line: caret.line, ch: caret.ch + (hasClosingQuote ? 1 : 0) },
  };
}

/** Underlines the token at the diagnostic's position, or the last token if the position is past the end of the line. @param {CodeMirror.Editor} editor @param {Diagnostic} diagnostic */
function underlineDiagnostic(editor, { line = 1, column = 1, message }) {
  const text = editor.getLine(line - 1) ?? "";
  const offset = [...text].slice(0, column - 1).join("").length;
  const start = text.slice(offset).trim() ? offset : Math.max(0, text.search(/\S+\s*$/));
  const length = /^("[^"]*"?|[\p{L}\p{M}\p{N}_$-]+|.)/u.exec(text.slice(start))?.[0].length ?? 0;
  return editor.markText({ line: line - 1, ch: start }, { line: line - 1, ch: start + length }, { className: "diagnostic", attributes: { title: message } });
}

/** @typedef {{text: string, diagnostics?: Diagnostic[], onChange: (text: string) => void}} EditorProps */

/** @param {EditorProps} props */
function CodeMirrorEditor({ text, diagnostics, onChange }) {
  const parent = useRef(/** @type {HTMLElement | null} */ (null));
  const editor = useRef(/** @type {CodeMirror.Editor | null} */ (null));
  const latest = useRef({ onChange, emittedTexts: new Set([text]) });
  latest.current.onChange = onChange;

  useEffect(() => {
    let hintedText = "";
    /** A hint list for outdated text does not consume Enter or Tab. @type {Record<string, (instance: CodeMirror.Editor, hintList: {pick: () => void, close: () => void}) => unknown>} */
    const extraKeys = Object.fromEntries(["Enter", "Tab"].map((key) => [key, (instance, hintList) => (instance.getValue() === hintedText ? hintList.pick() : (hintList.close(), CodeMirror.Pass))]));
    const showHints = (/** @type {CodeMirror.Editor} */ instance, isExplicit = true) => {
      const loadHints = async () => {
        const value = instance.getValue();
        const hints = await fetchHints(instance, isExplicit);
        hintedText = value;
        return hints;
      };
      instance.showHint({ hint: loadHints, completeSingle: false, extraKeys });
    };
    const newEditor = CodeMirror(/** @type {HTMLElement} */ (parent.current), {
      value: text,
      mode: "roses",
      lineWrapping: true,
      viewportMargin: Infinity,
      screenReaderLabel: "Statement",
      // Tab moves the focus out of the editor, as in any other control.
      extraKeys: { "Ctrl-Space": showHints, Tab: false, "Shift-Tab": false },
    });
    newEditor.on("change", (_, { origin }) => {
      if (origin !== "setValue") {
        latest.current.emittedTexts.add(newEditor.getValue());
        latest.current.onChange(newEditor.getValue());
      }
    });
    newEditor.on("inputRead", (_, change) => /^[\p{L}"]$/u.test(change.text.join()) && !newEditor.state.completionActive && showHints(newEditor, false));
    editor.current = newEditor;
    return () => newEditor.closeHint();
  }, []);

  // The `text` prop echoes each edit after a delay, and must not overwrite newer input.
  useEffect(() => {
    const { emittedTexts } = latest.current;
    if (text === editor.current?.getValue()) {
      emittedTexts.clear();
    } else if (!emittedTexts.has(text)) {
      editor.current?.setValue(text);
    }
  }, [text]);

  useEffect(() => {
    const marks = (diagnostics ?? []).filter((diagnostic) => diagnostic.line).map((diagnostic) => underlineDiagnostic(/** @type {CodeMirror.Editor} */ (editor.current), diagnostic));
    return () => marks.forEach((mark) => mark.clear());
  }, [diagnostics]);

  return html`<div ref=${parent} />`;
}

/** @param {EditorProps} props */
export const Editor = (props) => renderAsyncData(useAsyncData(loadEditorMode, ""), () => html`<${CodeMirrorEditor} ...${props} />`);
