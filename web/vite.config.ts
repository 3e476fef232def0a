import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/ui/",
  plugins: [react()],
  build: {
    outDir: "../services/api/deskhand/api/ui/built",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy allows no fonts from data: addresses.
    target: "es2023",
    // Else each icon that the first load shares with a later page becomes a request of its own.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "first", tags: ["$initial"] }] } } },
  },
});
