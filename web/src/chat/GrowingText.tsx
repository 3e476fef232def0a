import { type ComponentProps, type KeyboardEvent, useLayoutEffect, useRef } from "react";

const MOST_CHARS = 100_000;

const touch = matchMedia("(hover: none) and (pointer: coarse)");
const COMPOSING = 229; // Safari ends a composition before its Enter arrives, and only this tells.

/** Said at once, since cutting a paste short would lose some of it unnoticed. */
export function lengthProblem(text: string): Error | null {
  const chars = text.length > MOST_CHARS ? [...text].length : 0;
  if (chars <= MOST_CHARS) return null;
  const [has, most] = [chars, MOST_CHARS].map((number) => number.toLocaleString("en"));
  return new Error(`This is ${has} characters, and the most is ${most}. Make it shorter.`);
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === COMPOSING)
    return;
  if (touch.matches && !event.ctrlKey && !event.metaKey) return; // A phone has no Shift+Enter.
  event.preventDefault();
  if (!event.repeat) event.currentTarget.form?.requestSubmit();
}

/** A text area that is as tall as its text, and whose Enter submits its form. */
export function GrowingText(props: Omit<ComponentProps<"textarea">, "ref">) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!area.current || CSS.supports("field-sizing", "content")) return;
    area.current.style.height = "auto";
    area.current.style.height = `${area.current.scrollHeight}px`;
  });
  return <textarea ref={area} rows={1} dir="auto" onKeyDown={submitOnEnter} {...props} />;
}
