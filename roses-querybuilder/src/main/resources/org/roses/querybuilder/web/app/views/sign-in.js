import { useState } from "preact/hooks";
import { ApiError, requestJson, setToken, toApiError } from "../api.js";
import { useAsyncAction } from "../hooks.js";
import { Input, LabelledControl } from "../ui/controls.js";
import { html } from "../ui/html.js";
import { ErrorNotice } from "../ui/states.js";

/** @param {{onSignedIn: () => void}} props */
export function SignInForm({ onSignedIn }) {
  const [tokenInput, setTokenInput] = useState("");
  const action = useAsyncAction();
  const handleSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    setToken(tokenInput.replace(/[^!-~]/g, ""));
    action.run(() =>
      requestJson("GET", "/api/keywords").then(onSignedIn, (error) => {
        throw toApiError(error).status === 401 ? new ApiError(401, [{ message: "The API token is invalid." }]) : error;
      }),
    );
  };
  return html`
    <form class="card sign-in" onSubmit=${handleSubmit}>
      <h1>Sign in</h1>
      <p class="note">Open the link that the server printed when it started, or paste the contents of the file <code>token</code> in its data directory.</p>
      <${LabelledControl} label="API token"><${Input} label="API token" type="password" autocomplete="current-password" required value=${tokenInput} onChange=${setTokenInput} /><//>
      <${ErrorNotice} error=${action.error} />
      <button class="primary">Sign in</button>
    </form>
  `;
}
