// Calls the server.
import { fill, h } from "./dom.js";
import { warn } from "./widgets.js";

const token = new URLSearchParams(location.search).get("token");

async function send(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("gitmem ui has stopped. Run it again and open the address that it prints.");
  }
  const data = await response.json();
  // A change has its warnings in the reply, where a lesson has those about its file.
  const ofChange = options.method === "POST" ? data.warnings ?? [] : [];
  const others = new URLSearchParams(response.headers.get("Gitmem-Warnings") ?? "").getAll("w");
  for (const text of ofChange) warn(text);
  for (const text of others) warn(text, { once: true });
  if (!response.ok) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

// queryOf leaves out the parameters that are empty.
export function queryOf(params) {
  return new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
}

export const get = (route, params = {}, signal) => send(`${route}?${queryOf(params)}`, { signal });

export const post = (route, body, signal) => send(route, { method: "POST", body: JSON.stringify(body), signal });

// loader returns load(params, task), which runs task(signal) to draw a region.
// A new load cancels the one before, so a slow answer never replaces a later one,
// and joins it if its params are the same. null params always load.
export function loader(region) {
  let running, drawn, finished;
  async function run(task) {
    running?.abort();
    const { signal } = (running = new AbortController());
    region.setAttribute("aria-busy", "true");
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted || error.name === "AbortError") return;
      drawn = undefined;
      fill(region, h("p.failure", { role: "alert" }, error.message));
    }
    if (!signal.aborted) region.removeAttribute("aria-busy");
  }
  return (params, task) => {
    const key = params === null ? undefined : JSON.stringify(params);
    if (key === undefined || key !== drawn) {
      drawn = key;
      finished = run(task);
    }
    return finished;
  };
}
