// The route is in the URL fragment, so every view can be bookmarked.

import { useEffect, useState } from "preact/hooks";
import { setToken } from "./api.js";

let hasUnsavedChanges = false;

/** Sets whether leaving the view would discard changes. @param {boolean} value */
export function setUnsavedChanges(value) {
  hasUnsavedChanges = value;
}

/** Returns whether the view may be left. With unsaved changes, the user must confirm discarding them. */
export function confirmNavigation() {
  hasUnsavedChanges &&= !confirm("This feed has unpublished changes. Leave and discard them?");
  return !hasUnsavedChanges;
}

/** @param {string} route such as "/feeds" */
export function navigateTo(route) {
  location.hash = route;
}

function readRoute() {
  // The sign-in link that the server prints at startup.
  if (location.hash.startsWith("#token=")) {
    setToken(decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", "#/");
  }
  const url = new URL(`http://view/${location.hash.replace(/^#\/*/, "")}`);
  const decodeSegment = (/** @type {string} */ part) => new URLSearchParams(`part=${part}`).get("part") ?? "";
  return { parts: url.pathname.split("/").slice(1).map(decodeSegment), query: url.searchParams };
}

export function useRoute() {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    addEventListener("beforeunload", (event) => hasUnsavedChanges && event.preventDefault());
    addEventListener("hashchange", (event) => {
      if (confirmNavigation()) {
        setRoute(readRoute());
      } else {
        history.pushState(null, "", event.oldURL);
      }
    });
  }, []);
  return route;
}

/** State that is stored in a query parameter of the route, without adding a history entry. @param {string} name @returns {[string, (value: string) => void]} */
export function useQueryParameter(name) {
  const [value, setValue] = useState(() => readRoute().query.get(name) ?? "");
  const updateValue = (/** @type {string} */ newValue) => {
    const { query } = readRoute();
    query.delete(name);
    if (newValue) {
      query.set(name, newValue);
    }
    history.replaceState(null, "", (location.hash.split("?")[0] || "#/") + (query.size > 0 ? `?${query}` : ""));
    setValue(newValue);
  };
  return [value, updateValue];
}
