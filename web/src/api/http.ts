import createClient from "openapi-fetch";
import type { paths } from "./schema";

/** `status` is 0 when the gateway could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const SIGNED_OUT = "deskhand:signed-out";

const TRIES_WHEN_LIMITED = 10;

/** A 429 has done nothing, so any request may be sent again. */
async function admitted(input: RequestInfo, init?: RequestInit): Promise<Response> {
  const text = input instanceof Request ? await input.text() : ""; // A request's own can be sent only once.
  for (let tries = 1; ; tries++) {
    const response = await fetch(input, text ? { body: text, ...init } : init);
    if (response.status !== 429 || tries === TRIES_WHEN_LIMITED) return response;
    const waitS = Math.min(Number(response.headers.get("retry-after")) || 1, 10);
    await new Promise((resolve) => setTimeout(resolve, waitS * 1000));
  }
}

/** Like `fetch`, but whatever is not a success is an `ApiError` that can be shown to a person. */
export async function request(input: RequestInfo, init?: RequestInit): Promise<Response> {
  const response = await admitted(input, init).catch((error) => {
    if (error instanceof DOMException && error.name === "AbortError") throw error;
    throw new ApiError(0, "deskhand cannot be reached. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

export const api = createClient<paths>({ fetch: request });

/** The body of an answer from `api`, which has thrown if there is none. */
export const body = async <Data>(answer: Promise<{ data?: Data }>) => (await answer).data as Data;

export const blobUrl = (task: string, blob: { sha256: string }) =>
  `/api/v1/tasks/${task}/blobs/${blob.sha256}`;
