import { Table } from "lucide-react";
import { dotted, Row } from "../manage/kit/Row";
import { moment } from "../text/format";
import { Rows, Section } from "../ui/Section";
import { Problem } from "../ui/States";
import { useBatches } from "./queries";
import { BatchBadge, tellCounts } from "./states";

export function BatchList(query: { routine?: string; workspace?: string }) {
  const { data, error } = useBatches(query);
  if (!data?.length) return <Problem error={error} />;
  return (
    <Section title="Batches" about="A batch plays a routine once for each row of a file.">
      <Rows label="Batches" none="">
        {data.map((batch) => (
          <Row
            key={batch.id}
            icon={Table}
            name={batch.name}
            href={`/batches/${batch.id}`}
            note={dotted(!query.routine && batch.routine_name, moment(batch.created_at))}
            facts={<p>{tellCounts(batch)}</p>}
            button={<BatchBadge batch={batch} />}
          />
        ))}
      </Rows>
    </Section>
  );
}
