import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// The host refuses an Origin other than its Host, so the proxy leaves both as the browser sent them.
const host = { target: process.env.MORTISE_URL ?? "http://127.0.0.1:7420", changeOrigin: false };

export default defineConfig({
  base: "./",
  plugins: [react()],
  html: { cspNonce: "CSP_NONCE" },
  build: { chunkSizeWarningLimit: 1000 },
  server: { proxy: { "/api": host, "/auth": host, "/plugins": host, "/mcp": host } },
});
