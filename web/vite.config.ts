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
  },
});
