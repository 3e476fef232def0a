import { Component, memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import styles from "./Markdown.module.css";
import { isSafeToParse, piecesOf } from "./pieces";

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

const COMPONENTS: Components = {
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

class Piece extends Component<{ text: string }> {
  state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });

  shouldComponentUpdate({ text }: { text: string }, { hasFailed }: { hasFailed: boolean }) {
    return text !== this.props.text || hasFailed !== this.state.hasFailed;
  }

  render() {
    const { text } = this.props;
    if (this.state.hasFailed || !isSafeToParse(text)) return <p className={styles.plain}>{text}</p>;
    return (
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={allowed}>
        {text}
      </ReactMarkdown>
    );
  }
}

/** HTML stays text, nothing is fetched, and what is too tangled to parse quickly is shown as written. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className={styles.markdown}>
      {piecesOf(text).map((piece, index) => (
        <Piece key={index} text={piece} />
      ))}
    </div>
  );
});
