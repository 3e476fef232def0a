import { Plus } from "lucide-react";
import { useState } from "react";
import { EVERY, useMay } from "../../api/team";
import { type Computer, useComputers } from "../../api/useComputers";
import { Button } from "../../ui/Button";
import { Loading, Problem } from "../../ui/States";
import { PageBody } from "../PageBody";
import { PageHeader } from "../PageHeader";
import { ComputerRow } from "./ComputerRow";
import styles from "./ComputersPage.module.css";
import { DeleteComputer } from "./DeleteComputer";
import { MachineRow } from "./MachineRow";
import { NewComputer } from "./NewComputer";
import { useMachines } from "./useMachines";

export function ComputersPage() {
  const computers = useComputers();
  const machines = useMachines();
  const [isCreating, setCreating] = useState(false);
  const [doomed, setDoomed] = useState<Computer | null>(null);
  const may = useMay();
  const missing = [computers, machines].find(({ data }) => !data);
  return (
    <>
      <PageHeader title="Computers">
        {may("admin") && (
          <Button icon={Plus} onClick={() => setCreating(true)}>
            New computer
          </Button>
        )}
      </PageHeader>
      <PageBody wide>
        {missing?.isPending && <Loading what="the computers" />}
        {missing && <Problem error={missing.error} onRetry={missing.refetch} />}
        {computers.data && machines.data && (
          <>
            <section className={styles.section}>
              <h2>Named or in use</h2>
              <p>
                A task gets a throw-away computer, unless you give it a named one, which keeps its files and
                logins.
              </p>
              <ul aria-label="Computers">
                {computers.data.map((computer) => (
                  <ComputerRow
                    key={computer.id}
                    computer={computer}
                    machine={machines.data.find(({ id }) => id === computer.machine)}
                    onDelete={() => setDoomed(computer)}
                  />
                ))}
                {!computers.data.length && (
                  <li className={styles.none}>None is named, and none is in use.</li>
                )}
              </ul>
            </section>
            {may("viewer", EVERY) && (
              <section className={styles.section}>
                <h2>Machines</h2>
                <p>
                  Computers run on these. To add one, run <code>deskhand computers join-token</code>.
                </p>
                <ul aria-label="Machines">
                  {machines.data.map((machine) => (
                    <MachineRow key={machine.id} machine={machine} />
                  ))}
                  {!machines.data.length && (
                    <li className={styles.none}>
                      No machine is up, so tasks that need a computer wait. <code>deskhand doctor</code> says
                      why.
                    </li>
                  )}
                </ul>
              </section>
            )}
          </>
        )}
      </PageBody>
      {isCreating && <NewComputer onClose={() => setCreating(false)} />}
      {doomed && <DeleteComputer computer={doomed} onClose={() => setDoomed(null)} />}
    </>
  );
}
