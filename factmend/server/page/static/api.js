// Calls of the HTTP API, on the branch that the address names.

import { current, queryOf } from "./address.js";
import { askForToken, token } from "./token.js";

class ApiError extends Error {
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

export const get = (route, params) => call(route, params, {});

export const post = (route, body, params) =>
  call(route, params, { method: "POST", body: JSON.stringify(body) }, "application/json");

export const upload = (route, bytes, params) =>
  call(route, params, { method: "POST", body: bytes }, "application/octet-stream");

async function call(route, params, request, type) {
  // Relative, so that the page also works below a proxy's prefix.
  const url = `api/${route}${queryOf({ branch: current().params.branch, ...params })}`;
  for (;;) {
    const sent = token();
    const headers = {};
    if (type) headers["Content-Type"] = type;
    if (sent) headers.Authorization = `Bearer ${sent}`;
    const response = await fetch(url, { ...request, headers }).catch(() => {
      throw new ApiError("The server did not answer. Check that it is running, and try again.");
    });
    if (response.status !== 401) return read(response);
    if (token() === sent && !(await askForToken({ wasRefused: Boolean(sent) }))) {
      throw new ApiError("This server needs a token. Try again to enter one.");
    }
  }
}

async function read(response) {
  const reply = await response.json().catch(() => null);
  if (response.ok && reply !== null) return reply;
  const message = reply?.error ?? `The server's reply could not be read (${response.status}).`;
  throw new ApiError(message, reply ?? {});
}
