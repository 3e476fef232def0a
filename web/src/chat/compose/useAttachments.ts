import { useEffect, useRef, useState } from "react";
import { attach, type Offer } from "./attachments";
import { keepFiles, keptFiles } from "./keptFiles";

const REFUSALS_SHOWN = 3;

function problemOf(refusals: string[]): Error | null {
  const more = refusals.length - REFUSALS_SHOWN;
  const sentences = [
    ...refusals.slice(0, REFUSALS_SHOWN),
    ...(more > 0 ? [`${more} more were left out.`] : []),
  ];
  return refusals.length ? new Error(sentences.join(" ")) : null;
}

export function useAttachments() {
  const [files, setFiles] = useState<File[]>([]);
  const [problem, setProblem] = useState<Error | null>(null);
  // Reading takes time, so changes queue, and sending waits for the last.
  const latest = useRef(Promise.resolve(files));
  useEffect(() => {
    latest.current = keptFiles();
    void latest.current.then(setFiles);
  }, []);

  const change = (next: (held: File[]) => File[] | Promise<File[]>) => {
    setProblem(null);
    latest.current = latest.current.then(next).then(async (held) => {
      await keepFiles(held);
      setFiles(held);
      return held;
    });
    return latest.current;
  };
  return {
    files,
    problem,
    settled: () => latest.current,
    add: (offer: Offer) =>
      change(async (held) => {
        const { files, refusals } = await attach(held, offer);
        setProblem(problemOf(refusals));
        return files;
      }),
    remove: (name: string) => change((held) => held.filter((file) => file.name !== name)),
    clear: () => change(() => []),
  };
}
