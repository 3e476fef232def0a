import { Lock } from "lucide-react";
import { PageHeader } from "../../shell/PageHeader";
import { Empty } from "../../ui/States";

export function AdminsOnly({ title }: { title: string }) {
  return (
    <>
      <PageHeader title={title} />
      <Empty icon={Lock} title="This page is for admins">
        <p>It takes the role admin in a workspace. Ask an admin for it.</p>
      </Empty>
    </>
  );
}
