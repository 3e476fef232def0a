import { Fragment, type ReactNode } from "react";

const LONG_RUN = /(\S{500})/u;

/** Chromium's time to lay out a run with nowhere to break can grow with its square. */
export function breakable(text: string): ReactNode {
  return text.split(LONG_RUN).map((part, index) => (
    <Fragment key={index}>
      {part}
      {index % 2 === 1 && <wbr />}
    </Fragment>
  ));
}
