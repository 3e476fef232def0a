/** Reads a request in Anthropic's shape or in OpenAI's as one kind of thing. */

export type Part =
  | { kind: "text" | "code"; label?: string; text: string }
  | { kind: "picture"; source: string }
  | { kind: "result"; label: string; parts: Part[] };
export type Message = { role: string; parts: Part[] };
export type Tool = { name: string; description: string; schema: string };
export type Request = { settings: string; system: Part[]; tools: Tool[]; messages: Message[] };

type Content = string | Block[] | null | undefined;
type Block = {
  type?: string;
  text?: string;
  thinking?: string;
  name?: string;
  input?: unknown;
  content?: Content;
  is_error?: boolean;
  source?: { media_type?: string; data?: string };
  image_url?: { url: string };
};
type SentTool = { name?: string; type?: string; description?: string; function?: SentTool };
type SentMessage = {
  role: string;
  content: Content;
  reasoning_content?: string;
  tool_calls?: { function: { name: string; arguments: string } }[];
};
type Body = { system?: Content; tools?: SentTool[]; messages?: SentMessage[] };

const pretty = (value: unknown) => JSON.stringify(value, null, 2);

export function partsOf(content: Content): Part[] {
  if (typeof content === "string") return [{ kind: "text", text: content }];
  return (content ?? []).map(partOf);
}

function partOf(block: Block): Part {
  const picture = block.image_url?.url ?? `data:${block.source?.media_type};base64,${block.source?.data}`;
  if (/^data:image\/.*,$/.test(picture.slice(0, 40)))
    return { kind: "text", text: "[A picture that is no longer kept.]" };
  if (picture.startsWith("data:image/")) return { kind: "picture", source: picture };
  switch (block.type) {
    case "text":
      return { kind: "text", text: block.text ?? "" };
    case "thinking":
    case "redacted_thinking":
      return {
        kind: "text",
        label: block.thinking ? "Thinking" : "Thinking, not shown by the model",
        text: block.thinking ?? "",
      };
    case "tool_use":
      return { kind: "code", label: `Calls ${block.name}`, text: pretty(block.input) };
    case "tool_result":
      return {
        kind: "result",
        label: block.is_error ? "Result, an error" : "Result",
        parts: partsOf(block.content),
      };
    default:
      return { kind: "code", label: block.type, text: pretty(block) };
  }
}

function messageOf({
  role,
  content,
  reasoning_content: thinking,
  tool_calls: calls = [],
}: SentMessage): Message {
  const thought: Part[] = thinking ? [{ kind: "text", label: "Thinking", text: thinking }] : [];
  const called = calls.map(
    (call): Part => ({ kind: "code", label: `Calls ${call.function.name}`, text: call.function.arguments }),
  );
  return { role, parts: [...thought, ...partsOf(content), ...called] };
}

function toolOf(tool: SentTool): Tool {
  const { name, description = "", ...rest } = tool.function ?? tool;
  return { name: name ?? tool.type ?? "", description, schema: pretty(rest) };
}

export function readRequest({ system, tools = [], messages = [], ...settings }: Body): Request {
  const read = messages.map(messageOf);
  const leading = read[0]?.role === "system" ? read.shift() : undefined;
  return {
    settings: pretty(settings),
    system: [...partsOf(system), ...(leading?.parts ?? [])],
    tools: tools.map(toolOf),
    messages: read,
  };
}
