import { createContext, useContext, useEffect, useState } from "react";
import { api, blobUrl, body, request } from "../api/http";
import type { Task } from "../api/types";

export type Stored = { sha256: string };
export type State = Pick<Task, "version" | "status" | "plan">;

/** Where a timeline gets what is not in its events: the gateway, or an export. */
export type Source = {
  key: string;
  /** Only where the browser can fetch a blob by itself. */
  urlOf?: (blob: Stored) => string;
  blob: (blob: Stored, signal?: AbortSignal) => Promise<Blob>;
  request: (version: number, signal: AbortSignal) => Promise<Blob>;
  stateAt: (version: number, signal: AbortSignal) => Promise<State>;
};

export function gatewaySource(id: string): Source {
  const get = async (url: string, signal?: AbortSignal) => (await request(url, { signal })).blob();
  return {
    key: id,
    urlOf: (blob) => blobUrl(id, blob),
    blob: (blob, signal) => get(blobUrl(id, blob), signal),
    request: (version, signal) => get(`/api/v1/tasks/${id}/requests/${version}`, signal),
    stateAt: (at, signal) =>
      body(api.GET("/api/v1/tasks/{id}", { params: { path: { id }, query: { at } }, signal })),
  };
}

export const SourceContext = createContext<Source | null>(null);
export const useSource = () => useContext(SourceContext) as Source;

export function useObjectUrl(blob: Blob | undefined) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => (made ? URL.revokeObjectURL(made) : undefined);
  }, [blob]);
  return url;
}

/** The last picture stays until the next has been read. */
export function usePicture({ sha256 }: Stored): { url?: string; problem?: string } {
  const source = useSource();
  const [read, setRead] = useState<{ blob?: Blob; problem?: string }>({});
  useEffect(() => {
    if (source.urlOf) return;
    let isWanted = true;
    source.blob({ sha256 }).then(
      (blob) => isWanted && setRead({ blob }),
      (error: Error) => isWanted && setRead({ problem: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [source, sha256]);
  const url = useObjectUrl(read.blob);
  return { url: source.urlOf?.({ sha256 }) ?? url, problem: read.problem };
}
