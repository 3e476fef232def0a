import { type ComponentType, memo, PureComponent } from "react";
import { breakable } from "./breakable";
import styles from "./Markdown.module.css";
import { isSafeToParse, piecesOf } from "./pieces";
import { useParser } from "./useParser";

class Piece extends PureComponent<{ text: string; Parsed?: ComponentType<{ text: string }> }> {
  state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });

  render() {
    const { text, Parsed } = this.props;
    if (Parsed && !this.state.hasFailed && isSafeToParse(text)) return <Parsed text={text} />;
    return <p className={styles.plain}>{breakable(text)}</p>;
  }
}

/** HTML stays text, nothing is fetched, and what is too tangled to parse quickly is shown as written. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const Parsed = useParser().data?.Parsed;
  return (
    <div className={styles.markdown}>
      {piecesOf(text).map((piece, index) => (
        <Piece key={index} text={piece} Parsed={Parsed} />
      ))}
    </div>
  );
});
