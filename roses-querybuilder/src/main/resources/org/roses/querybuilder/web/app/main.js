// The application shell: navigation, sign-in and the connection state.

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { connectionEvents, hasToken, setToken } from "./api.js";
import { EditFeedView, NewFeedView } from "./builder/builder.js";
import { useInterval } from "./hooks.js";
import { confirmNavigation, useRoute } from "./router.js";
import { html } from "./ui/html.js";
import { EmptyState } from "./ui/states.js";
import { FeedView } from "./views/feed.js";
import { FeedList } from "./views/feeds.js";
import { PlanView } from "./views/plan.js";
import { SignInForm } from "./views/sign-in.js";
import { SourceView } from "./views/source.js";
import { SourceList } from "./views/sources.js";

const SECTIONS = { feeds: "Feeds", sources: "Sources", plan: "Plan" };
const THEME_STORAGE_KEY = "roses-theme";

/** @param {{parts: string[], query: URLSearchParams}} route */
function View({ parts: [section, name, mode], query }) {
  switch (section || "feeds") {
    case "feeds":
      return !name ? html`<${FeedList} />` : mode === "edit" ? html`<${EditFeedView} name=${name} />` : html`<${FeedView} name=${name} isNew=${query.has("published")} />`;
    case "new":
      return html`<${NewFeedView} from=${query.get("from")} copy=${query.get("copy")} />`;
    case "sources":
      return name ? html`<${SourceView} name=${name} />` : html`<${SourceList} />`;
    case "plan":
      return html`<${PlanView} />`;
    default:
      return html`<${EmptyState} title="Page not found"><a href="#/">Go to the feed list</a><//>`;
  }
}

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME_STORAGE_KEY, (root.dataset.theme = isDark ? "light" : "dark"));
}

function App() {
  const route = useRoute();
  const [connectionState, setConnectionState] = useState("connected");
  const [navigation, setNavigation] = useState({ route, count: 0 });
  if (navigation.route !== route) {
    setNavigation({ route, count: navigation.count + 1 });
    setConnectionState("connected");
    scrollTo(0, 0);
  }
  useEffect(() => {
    connectionEvents.addEventListener("signed-out", () => setConnectionState("signed-out"));
    connectionEvents.addEventListener("disconnected", () => setConnectionState("disconnected"));
    connectionEvents.addEventListener("reconnected", () => setConnectionState("connected"));
  }, []);
  const notifyReconnected = () => connectionEvents.dispatchEvent(new Event("reconnected"));
  useInterval(() => fetch("./app/logo.svg").then((response) => response.ok && notifyReconnected(), () => {}), connectionState === "disconnected" ? 2 : 0);

  const signedIn = hasToken() && connectionState !== "signed-out";
  const signOut = () => {
    if (confirmNavigation()) {
      setToken(null);
      location.reload();
    }
  };
  const section = route.parts[0] === "new" ? "feeds" : route.parts[0] || "feeds";
  // The view stays mounted during a repeated sign-in, so unsaved input is kept.
  return html`
    <header>
      <a class="brand" href="#/"><img src="app/logo.svg" alt="" width="24" height="24" /><span>ROSES</span></a>
      <nav aria-label="Sections">
        ${signedIn && Object.entries(SECTIONS).map(([key, text]) => html`<a href="#/${key}" aria-current=${key === section ? "page" : undefined}>${text}</a>`)}
      </nav>
      <button class="icon" aria-label="Switch between the light and dark themes" title="Switch theme" onClick=${toggleTheme}>◐</button>
      ${signedIn && html`<button class="plain" onClick=${signOut}>Sign out</button>`}
    </header>
    ${connectionState === "disconnected" && html`<p class="banner" role="alert">The server is not responding. This page reconnects automatically.</p>`}
    ${!signedIn && html`<${SignInForm} onSignedIn=${() => (setNavigation({ ...navigation }), notifyReconnected())} />`}
    ${hasToken() && navigation.route === route && html`<main hidden=${!signedIn}><${View} key=${navigation.count} ...${route} /></main>`}
  `;
}

document.documentElement.dataset.theme = localStorage.getItem(THEME_STORAGE_KEY) ?? "";
render(html`<${App} />`, document.body);
