import { useState } from "react";
import { dollars, plural } from "../text/format";
import { Button } from "../ui/Button";
import { BlobLink } from "./BlobLink";
import styles from "./Fields.module.css";

const SHOWN_CHARACTERS = 2000;
const CODE = new Set(["command", "code", "file_text", "old_str", "new_str", "verify"]);

const isBlob = (value: object): value is { sha256: string; size: number } =>
  "sha256" in value && "size" in value && /^[0-9a-f]{64}$/.test(`${value.sha256}`);
const isBlank = (value: unknown) =>
  value == null ||
  value === "" ||
  value === false ||
  (typeof value === "object" && !Object.keys(value).length);
const wordsOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** Any object as labelled lines. Fields that say nothing are left out. */
export function Fields({ value }: { value: object }) {
  return (
    <dl className={styles.fields}>
      {Object.entries(value)
        .filter(([, each]) => !isBlank(each))
        .map(([name, each]) => (
          <div key={name}>
            <dt>{name === "usd" ? "Dollars" : wordsOf(name)}</dt>
            <dd>
              <Value name={name} value={each} />
            </dd>
          </div>
        ))}
    </dl>
  );
}

function Value({ name, value }: { name: string; value: unknown }) {
  if (value === true) return "Yes";
  if (name === "usd" && typeof value === "number") return dollars(value);
  if (typeof value !== "object" || value === null)
    return <LongText text={`${value}`} isCode={CODE.has(name)} />;
  if (isBlob(value)) return <BlobLink blob={value} />;
  if (!Array.isArray(value)) return <Fields value={value} />;
  if (value.every((each) => typeof each !== "object")) return <LongText text={value.join(", ")} />;
  return (
    <ol className={styles.items}>
      {value.map((each, place) => (
        <li key={place}>
          <Value name={name} value={each} />
        </li>
      ))}
    </ol>
  );
}

export function LongText({ text, isCode }: { text: string; isCode?: boolean }) {
  const [isWhole, setWhole] = useState(text.length <= SHOWN_CHARACTERS);
  const Tag = isCode ? "pre" : "p";
  return (
    <>
      <Tag className={styles.text}>{isWhole ? text : `${text.slice(0, SHOWN_CHARACTERS)}…`}</Tag>
      {!isWhole && (
        <Button className={styles.more} onClick={() => setWhole(true)}>
          Show all {plural(text.length, "character")}
        </Button>
      )}
    </>
  );
}
