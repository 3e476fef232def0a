// The draft's files are too large for localStorage.
const STORE = "draft";

const outcome = <Value>(request: IDBRequest<Value>) =>
  new Promise<Value>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function inStore<Value>(ask: (store: IDBObjectStore) => IDBRequest<Value>): Promise<Value> {
  const opening = indexedDB.open("deskhand");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await outcome(opening);
  return outcome(ask(database.transaction(STORE, "readwrite").objectStore(STORE))).finally(() =>
    database.close(),
  );
}

/** A browser that has no room, or gives no leave, only forgets them at a reload. */
export const keepFiles = (files: File[]) => inStore((store) => store.put(files, "files")).catch(() => {});

export const keptFiles = async (): Promise<File[]> =>
  (await inStore((store) => store.get("files")).catch(() => null)) ?? [];
