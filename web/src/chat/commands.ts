import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/http";
import type { Task } from "../api/types";

export const at = ({ id }: Task) => ({ params: { path: { id } } });

/** Not `randomUUID`, which a page served over plain HTTP to another machine lacks. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function useRunAgain(task: Task) {
  const [, navigate] = useLocation();
  const [key] = useState(newKey);
  const params = { path: { id: task.id }, header: { "Idempotency-Key": key } };
  return useMutation({
    mutationFn: () => body(api.POST("/api/v1/tasks/{id}/again", { params })),
    onSuccess: ({ id }) => navigate(`/tasks/${id}`),
  });
}
