import { useEffect, useRef, useState } from "preact/hooks";
import { connectionEvents, requestJson, toApiError } from "./api.js";

/** @import {ApiError} from "./api.js" */
/** @import {Page} from "./types.js" */

/** @template T @typedef {{data: T | null, error: ApiError | null, pending: boolean, reload: () => void}} AsyncData */

const DEBOUNCE_MILLIS = 150;

/**
 * Runs `task`, and reruns it when `key` changes or the server reconnects. The previous data is kept while it runs and after an error.
 * @template T @param {() => Promise<T>} task @param {unknown} key @returns {AsyncData<T>}
 */
export function useAsyncData(task, key) {
  const [reloadCount, setReloadCount] = useState(0);
  const [state, setState] = useState({ data: /** @type {T | null} */ (null), error: /** @type {ApiError | null} */ (null), key: /** @type {unknown} */ (Symbol()) });
  const reload = () => setReloadCount((previous) => previous + 1);
  useEffect(() => {
    let isCurrent = true;
    task().then(
      (data) => isCurrent && setState({ data, error: null, key }),
      (error) => isCurrent && setState((previous) => ({ data: previous.data, error: toApiError(error), key })),
    );
    connectionEvents.addEventListener("reconnected", reload);
    return () => {
      isCurrent = false;
      connectionEvents.removeEventListener("reconnected", reload);
    };
  }, [key, reloadCount]);
  return { data: state.data, error: state.error, pending: state.key !== key, reload };
}

/** @param {string} url @returns {AsyncData<any>} */
export const useGetRequest = (url) => useAsyncData(() => requestJson("GET", url), url);

/** Loads a paginated list. Each `loadMore` call adds one page. @param {string} url @returns {AsyncData<Page<any>> & {loadMore: () => void}} */
export function usePagedList(url) {
  const [requested, setRequested] = useState({ url, pageCount: 1 });
  const pageCount = requested.url === url ? requested.pageCount : 1;
  const asyncData = useAsyncData(async () => {
    /** @type {Page<any>} */
    let mergedPage = { items: [], next: url };
    for (let pageIndex = 0; pageIndex < pageCount && mergedPage.next !== null; pageIndex++) {
      const page = await requestJson("GET", mergedPage.next);
      mergedPage = { items: [...mergedPage.items, ...page.items], next: page.next };
    }
    return mergedPage;
  }, `${pageCount} ${url}`);
  return { ...asyncData, loadMore: () => setRequested({ url, pageCount: pageCount + 1 }) };
}

/** Returns `value` after it has been unchanged for `DEBOUNCE_MILLIS`. @template T @param {T} value */
export function useDebouncedValue(value) {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), DEBOUNCE_MILLIS);
    return () => clearTimeout(timer);
  }, [value]);
  return debouncedValue;
}

/** Calls `action` periodically while the page is visible. @param {() => void} action @param {number} seconds 0 disables the timer */
export function useInterval(action, seconds) {
  const latestAction = useRef(action);
  latestAction.current = action;
  useEffect(() => {
    const timer = seconds > 0 ? setInterval(() => document.hidden || latestAction.current(), seconds * 1000) : undefined;
    return () => clearInterval(timer);
  }, [seconds]);
}

/** Runs user actions one at a time, and keeps the error of the last action. */
export function useAsyncAction() {
  const [state, setState] = useState({ pending: false, error: /** @type {ApiError | null} */ (null) });
  const run = (/** @type {() => Promise<unknown>} */ task) => {
    if (!state.pending) {
      setState({ pending: true, error: null });
      task().then(
        () => setState({ pending: false, error: null }),
        (error) => setState({ pending: false, error: toApiError(error) }),
      );
    }
  };
  return { ...state, run, clear: () => setState((previous) => ({ ...previous, error: null })) };
}
