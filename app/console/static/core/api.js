// Calls to the public API.

import { plain } from "./format.js";
import { leaving } from "./navigation.js";
import { session } from "./session.js";

/** Something went wrong, and the message is fit to show. */
export class Problem extends Error {}

async function request(method, route, body, key = session.key) {
  const headers = { Authorization: `Bearer ${key}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  // A read ends with its page. A write is seen through.
  const signal = method === "GET" ? leaving() : null;
  const response = await fetch(`v1/${route}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Problem("The service cannot be reached. Check the connection and try again.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ detail: `The service answered ${response.status}.` }));
  if (response.status === 401 && key === session.key) {
    dispatchEvent(new CustomEvent("signout", { detail: refusal.detail }));
  }
  throw new Problem(plain(refusal.errors?.map(fieldError).join(" ") || refusal.detail), { cause: refusal.code });
}

function fieldError({ location, message }) {
  const name = location.split(".").findLast((part) => isNaN(part) && part !== "body");
  return name ? `Check \`${name}\`: ${message}.` : `${message}.`;
}

async function json(...call) {
  const response = await request(...call);
  return response.status === 204 ? null : response.json();
}

function withQuery(route, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.size ? `${route}?${given}` : route;
}

export const api = {
  get: (route, query) => json("GET", withQuery(route, query)),
  put: (route, body) => json("PUT", route, body),
  post: (route, body) => json("POST", route, body),
  delete: (route) => json("DELETE", route),
  file: async (route, query) => (await request("GET", withQuery(route, query))).blob(),
  identify: (key) => json("GET", "me", undefined, key),
};

/** Every item of a paged list. */
export async function everything(route, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await api.get(route, { ...query, cursor, limit: 500 });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

export function underWay({ status }) {
  return status === "queued" || status === "running";
}

/** Long-polls a sample, assessment, run or erasure until it has ended. */
export async function finished(route, { wait = 30, onProgress } = {}) {
  for (;;) {
    const found = await api.get(route, { wait });
    if (!underWay(found)) return found;
    onProgress?.(found);
  }
}
