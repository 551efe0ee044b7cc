// The API client. URLs are relative, because a proxy may serve this page under a path prefix.

/** @import {Diagnostic} from "./types.js" */

/** Dispatches the events `signed-out`, `disconnected` and `reconnected`. */
export const connectionEvents = new EventTarget();

const TOKEN_STORAGE_KEY = "roses-token";

export class ApiError extends Error {
  /** @param {number} status 0 if there was no response @param {Diagnostic[]} diagnostics */
  constructor(status, diagnostics) {
    super(diagnostics.map((diagnostic) => diagnostic.message).join(" "));
    this.status = status;
    this.diagnostics = diagnostics;
  }
}

/** @param {unknown} error */
export const toApiError = (error) => (error instanceof ApiError ? error : new ApiError(0, [{ message: String(error) }]));

export const hasToken = () => localStorage.getItem(TOKEN_STORAGE_KEY) !== null;

/** @param {string | null} token null to sign out */
export function setToken(token) {
  if (token === null) {
    localStorage.removeItem(TOKEN_STORAGE_KEY);
  } else {
    localStorage.setItem(TOKEN_STORAGE_KEY, token);
  }
}

/** A template tag that builds a path and percent-encodes each value. @param {TemplateStringsArray} parts @param {(string | number)[]} values */
export const encodePath = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @param {string} method @param {string} url relative to the server's root @param {BodyInit} [body] */
export async function sendRequest(method, url, body) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN_STORAGE_KEY)}` };
  const response = await fetch(`.${url}`, { method, headers, body }).catch(() => null);
  if (response === null || response.status > 501) {
    connectionEvents.dispatchEvent(new Event("disconnected"));
    throw new ApiError(0, [{ message: "The server is not responding." }]);
  }
  if (response.status === 401) {
    connectionEvents.dispatchEvent(new Event("signed-out"));
  }
  if (!response.ok) {
    const errorBody = await response.json().catch(() => ({ errors: [{ message: `The server returned HTTP status ${response.status}.` }] }));
    throw new ApiError(response.status, errorBody.errors);
  }
  return response;
}

/** @param {string} method @param {string} url @param {BodyInit} [body] @returns {Promise<any>} */
export const requestJson = async (method, url, body) => (await sendRequest(method, url, body)).json();

/** @param {string} url @param {string} fileName */
export async function downloadFile(url, fileName) {
  const href = URL.createObjectURL(await (await sendRequest("GET", url)).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/** @type {Map<string, Promise<unknown>>} */
const libraryPromises = new Map();

/** Loads a library that is not an ES module, at most once. @param {string} name */
export function loadLibrary(name) {
  const promise =
    libraryPromises.get(name) ??
    new Promise((onload, reject) => {
      const onerror = () => {
        libraryPromises.delete(name);
        reject(new ApiError(0, [{ message: `Cannot load the library ${name}: the server is not responding.` }]));
      };
      document.head.append(Object.assign(document.createElement("script"), { src: `lib/${name}.js`, onload, onerror }));
    });
  libraryPromises.set(name, promise);
  return promise;
}
