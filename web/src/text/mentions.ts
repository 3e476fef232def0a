import { createContext, type ReactNode } from "react";

/** Names that Markdown within it shows as something more than text. */
export const Mentions = createContext<{
  names: readonly string[];
  show: (written: string) => ReactNode;
} | null>(null);

type Node = { type: string; tagName?: string; value?: string; children?: Node[]; properties?: object };

const escaped = (name: string) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A name within a longer word, a path or an address is no mention. */
function patternOf(names: readonly string[]): RegExp {
  const any = names
    .toSorted((a, b) => b.length - a.length)
    .map(escaped)
    .join("|");
  return new RegExp(`(?<![\\p{L}\\p{N}_./@-])(${any})(?![\\p{L}\\p{N}_/@-]|\\.[\\p{L}\\p{N}])`, "iu");
}

function marked(node: Node, pattern: RegExp): Node[] {
  if (node.type === "text")
    return (node.value ?? "").split(pattern).map((value, index) => {
      const text = { type: "text", value };
      return index % 2 ? { type: "element", tagName: "mark", properties: {}, children: [text] } : text;
    });
  if (!node.children || node.tagName === "a" || node.tagName === "pre") return [node];
  return [{ ...node, children: node.children.flatMap((child) => marked(child, pattern)) }];
}

/** A rehype plugin that puts each mention in a `mark`, which Markdown itself never makes. */
export const markMentions = (names: readonly string[]) => (tree: Node) =>
  names.length ? marked(tree, patternOf(names))[0] : tree;
