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

/** Like `fetch`, but whatever is not a success is an `ApiError` that can be shown to a person. */
export async function request(input: RequestInfo, init?: RequestInit): Promise<Response> {
  const response = await fetch(input, init).catch((error) => {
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
