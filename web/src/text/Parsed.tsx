import { type ReactNode, useContext } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Mentions, markMentions } from "./mentions";

const PLUGINS = [remarkGfm];
const allowed = (url: string) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : "");

function Outward({ href, children }: { href?: string; children: ReactNode }) {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function Mention({ children }: { children?: ReactNode }) {
  return useContext(Mentions)?.show(`${children}`);
}

const COMPONENTS: Components = {
  mark: Mention,
  a: ({ href, children }) => <Outward href={href}>{children}</Outward>,
  // Loading an image would tell its host whatever a model put in the address.
  img: ({ src, alt }) => <Outward href={src}>Image: {alt || src || "no description"}</Outward>,
  h1: ({ children }) => <h2>{children}</h2>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label="Done" />,
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  pre: ({ children }) => <pre tabIndex={0}>{children}</pre>,
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
};

export function Parsed({ text }: { text: string }) {
  const names = useContext(Mentions)?.names ?? [];
  return (
    <ReactMarkdown
      remarkPlugins={PLUGINS}
      rehypePlugins={[[markMentions, names]]}
      components={COMPONENTS}
      urlTransform={allowed}
    >
      {text}
    </ReactMarkdown>
  );
}
