import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useLocation } from "wouter";
import { request } from "../../api/http";
import { Button } from "../../ui/Button";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/States";

export function Demo() {
  const [, navigate] = useLocation();
  const playing = useMutation({
    mutationFn: async (): Promise<{ batch: string }> =>
      (await request("/api/v1/demo", { method: "POST" })).json(),
    onSuccess: ({ batch }) => navigate(`/batches/${batch}`),
  });
  return (
    <Section
      title="No key yet?"
      about="Watch a routine enter a few rows in a small application, with no model."
      action={
        <Button icon={Play} onClick={() => playing.isPending || playing.mutate()}>
          Play the demo
        </Button>
      }
    >
      <Problem error={playing.error} />
    </Section>
  );
}
